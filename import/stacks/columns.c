#include "import/stacks/columns.h"

#include "core/base/alloc.h"
#include "import/common/slices.h"

#define MAX_COLUMNS 24
#define MAX_HEADER_BYTES 512

struct fields {
    struct text items[MAX_COLUMNS];
    int count;
};

/* Copies a field to `out` without CSV's quotes, and takes it and its separator off the line. */
static struct text take_field(struct text *line, char separator, bool is_last, char *out)
{
    const bool is_quoted = text_starts_with(*line, "\"");
    bool is_in_quotes = is_quoted;
    size_t length = 0, i = is_quoted;
    for (; i < line->length; i++) {
        const char c = line->data[i];
        if (c == separator && !is_in_quotes && (!is_last || is_quoted))
            break;
        if (is_in_quotes && c == '"' && !(i + 1 < line->length && line->data[i + 1] == '"')) {
            is_in_quotes = false;
            continue;
        }
        i += is_in_quotes && c == '"';
        out[length++] = c;
    }
    *line = text_skip(*line, i + 1);
    return (struct text){out, length};
}

/* The last of `most` fields takes the rest of the line. `out` has room for the line. */
static struct fields split(struct text line, char separator, int most, char *out)
{
    struct fields fields = {.count = 0};
    while (line.length &&
           (line.data[line.length - 1] == separator || is_blank(line.data[line.length - 1])))
        line.length--;
    for (; line.length && fields.count < most; fields.count++) {
        fields.items[fields.count] = take_field(&line, separator, fields.count + 1 == most, out);
        out += fields.items[fields.count].length;
    }
    return fields;
}

/* `titles` are in order of preference, and end with NULL. */
static int find_column(const struct fields *header, const char *const *titles)
{
    for (; *titles; titles++)
        for (int i = 0; i < header->count; i++) {
            const struct text title = text_trim(header->items[i]);
            if (title.length == strlen(*titles) && text_contains(title, text_of(*titles)))
                return i;
        }
    return NO_COLUMN;
}

#define FIND_COLUMN(header, ...) find_column(header, (const char *const[]){__VA_ARGS__, NULL})

static void find_weights(const struct fields *header, struct columns *columns)
{
    static const struct {
        const char *total, *self[4];
        struct measure bare;
    } kinds[] = {
        {"Weight", {"Self Weight", "Self"}, {UNIT_COUNT, 1}},
        {"Running Time", {"Self (ms)", "Self", "Self Weight"}, {UNIT_NS, NS_PER_MS}},
        {"Running (ms)", {"Self (ms)", "Self"}, {UNIT_NS, NS_PER_MS}},
        {"Cycles", {"Self Cycles", "Self Weight", "Self"}, {UNIT_CYCLES, 1}},
        {"Bytes Used", {"Self Bytes"}, {UNIT_BYTES, 1}},
        {"Bytes", {"Self Bytes"}, {UNIT_BYTES, 1}},
        {"# Samples", {"# Self", "Self"}, {UNIT_SAMPLES, 1}},
        {"Samples", {"# Self", "Self"}, {UNIT_SAMPLES, 1}},
        {"Count", {"Self Count"}, {UNIT_COUNT, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        columns->total = FIND_COLUMN(header, kinds[i].total);
        if (columns->total != NO_COLUMN) {
            columns->self = find_column(header, kinds[i].self);
            columns->bare = kinds[i].bare;
            return;
        }
    }
    /* Such as a counter's name. A symbol table in CSV has no empty column for the icon. */
    const bool has_icon =
        columns->symbol > 1 && !text_trim(header->items[columns->symbol - 1]).length;
    if (has_icon || (header->count > 2 && text_starts_with(header->items[1], "Self"))) {
        columns->total = 0;
        columns->self = NO_COLUMN;
        columns->bare = (struct measure){UNIT_COUNT, 1};
    }
}

bool columns_from_header(struct text line, struct columns *columns)
{
    line = text_trim(line);
    if (!line.length || line.length > MAX_HEADER_BYTES || !text_contains(line, TEXT("Symbol Name")))
        return false;
    char room[MAX_HEADER_BYTES];
    struct columns found = {.separator = has_byte(line, '\t') ? '\t' : ','};
    if (!has_byte(line, found.separator))
        found.separator = ';';
    const struct fields header = split(line, found.separator, MAX_COLUMNS, room);
    found.symbol = FIND_COLUMN(&header, "Symbol Name", "Symbol Names");
    if (found.symbol == NO_COLUMN)
        return false;
    found.ends_in_symbol = found.symbol + 1 == header.count;
    found.library = FIND_COLUMN(&header, "Library");
    find_weights(&header, &found);
    if (found.total != NO_COLUMN)
        *columns = found;
    return found.total != NO_COLUMN;
}

bool columns_from_row(struct text line, struct columns *columns)
{
    struct columns found = {'\t', 0, 1, NO_COLUMN, 2, true, {UNIT_COUNT, 1}};
    struct buffer scratch = {0};
    struct row_cells cells;
    const bool is_row = has_byte(line, '%') && columns_read_row(&found, line, &scratch, &cells) &&
                        cells.has_self && cells.total.has_percentage &&
                        cells.total.unit != UNIT_COUNT;
    buffer_clear(&scratch);
    if (!is_row)
        return false;
    if (cells.total.unit == UNIT_BYTES)
        found.self = NO_COLUMN; /* it is the count */
    *columns = found;
    return true;
}

static struct text field_at(const struct fields *fields, int column)
{
    return column >= 0 && column < fields->count ? fields->items[column] : TEXT("");
}

bool columns_read_row(const struct columns *columns, struct text line, struct buffer *scratch,
                      struct row_cells *cells)
{
    /* A symbol holds no tab, so the last field is it even if the header lacks the icon's column. */
    const bool takes_rest = columns->ends_in_symbol && columns->separator != '\t';
    if (columns->total == 0)
        line = text_trim(line);
    const struct fields fields =
        split(line, columns->separator, takes_rest ? columns->symbol + 1 : MAX_COLUMNS,
              buffer_reserve(scratch, line.length));
    const int symbol = columns->ends_in_symbol ? fields.count - 1 : columns->symbol;
    *cells = (struct row_cells){
        .library = text_trim(field_at(&fields, columns->library)),
        .symbol = field_at(&fields, symbol),
        .has_self = columns->self != NO_COLUMN,
    };
    if (symbol < columns->symbol || !text_trim(cells->symbol).length ||
        !parse_quantity(field_at(&fields, columns->total), columns->bare, &cells->total))
        return false;
    /* Up to Xcode 7, the self time is a bare number of milliseconds. */
    const struct measure bare = {cells->total.unit, cells->total.unit == UNIT_NS ? NS_PER_MS : 1};
    const struct text self = field_at(&fields, columns->self);
    cells->has_self = cells->has_self && text_trim(self).length;
    return !cells->has_self || parse_quantity(self, bare, &cells->self);
}
