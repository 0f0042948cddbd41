#include "import/instruments/xctrace/intake.h"

#include "core/index/varint.h"
#include "import/instruments/tables/schemas.h"

#define WAITING_CACHE_BYTES ((size_t)4 << 20)

struct waiting_table {
    struct exported_schema schema;
    uint64_t start, end; /* in `waiting_rows` */
};

void schema_copy(struct exported_schema *copy, const struct exported_schema *schema)
{
    *copy = (struct exported_schema){.name = xstrdup(schema->name)};
    ARRAY_EACH (const struct table_column, column, &schema->columns)
        ARRAY_PUSH(&copy->columns, (struct table_column){xstrdup(column->mnemonic), column->type});
}

void schema_clear(struct exported_schema *schema)
{
    ARRAY_EACH (struct table_column, column, &schema->columns)
        free((char *)column->mnemonic);
    ARRAY_CLEAR(&schema->columns);
    free(schema->name);
    schema->name = NULL;
}

void intake_init(struct intake *intake, struct mapping *mapping, struct writer *writer,
                 struct error *error)
{
    *intake = (struct intake){.mapping = mapping, .writer = writer};
    repeats_init(&intake->repeats, error);
    pages_init(&intake->waiting_rows, WAITING_CACHE_BYTES, error);
}

void intake_clear(struct intake *intake)
{
    intake_end_table(intake);
    repeats_clear(&intake->repeats);
    ARRAY_EACH (struct waiting_table, waiting, &intake->waiting)
        schema_clear(&waiting->schema);
    ARRAY_CLEAR(&intake->waiting);
    pages_clear(&intake->waiting_rows);
    buffer_clear(&intake->encoded);
}

static struct table *begin_mapped(const struct intake *intake, const struct exported_schema *schema)
{
    return table_begin(intake->mapping, schema->name, schema->columns.items, schema->columns.count);
}

void intake_begin_table(struct intake *intake, const struct exported_schema *schema)
{
    const struct schema_rule *rule = schema_rule_for(schema->name);
    mapping_declare(intake->mapping, schema->name);
    intake->has_events |= rule->meaning != ROWS_RESTATED && rule->meaning != ROWS_NAMES &&
                          rule->meaning != ROWS_CLOCK;
    if (rule->restates && mapping_skips(intake->mapping, schema->name))
        return;
    schema_copy(&intake->schema, schema);
    repeats_begin_table(&intake->repeats, schema->name);
    if (rule->restates || rule->meaning == ROWS_RESTATED) {
        intake->route = ROUTE_SET_ASIDE;
        ARRAY_PUSH(&intake->waiting, (struct waiting_table){.start = intake->waiting_rows.length});
    } else {
        intake->route = ROUTE_LOAD;
        intake->table = begin_mapped(intake, &intake->schema);
    }
}

void intake_end_table(struct intake *intake)
{
    if (intake->route == ROUTE_SET_ASIDE) {
        struct waiting_table *waiting = &intake->waiting.items[intake->waiting.count - 1];
        schema_copy(&waiting->schema, &intake->schema);
        waiting->end = intake->waiting_rows.length;
    }
    table_end(intake->table);
    schema_clear(&intake->schema);
    intake->table = NULL;
    intake->route = ROUTE_NONE;
}

/* Stacks are left out, since tables that overlap may differ in whether they record them. */
static uint64_t fingerprint_of(const struct cell *cells, size_t count)
{
    uint64_t fingerprint = 0;
    for (const struct cell *cell = cells; cell < cells + count; cell++)
        fingerprint =
            hash_combine(fingerprint + cell->owner, cell->type == CELL_TEXT ? hash_text(cell->text)
                                                    : cell->type > CELL_STACK ? cell->number + 1
                                                                              : 0);
    return fingerprint;
}

bool intake_admit(struct intake *intake, const char *schema, uint64_t fingerprint)
{
    if (repeats_admit(&intake->repeats, fingerprint))
        return true;
    writer_report(intake->writer, SEVERITY_NOTE, "row-repeated", 1,
                  "rows that several tables or files hold were loaded once, the first in %s",
                  schema);
    return false;
}

/* A cell is three varints, of which the last is its number or the length of the text that follows.
 */
static void encode_cell(struct buffer *out, const struct cell *cell)
{
    char *const start = buffer_reserve(out, 3 * VARINT_MAX_BYTES);
    char *end = varint_put(varint_put(start, cell->type), cell->owner);
    end = varint_put(end, cell->type == CELL_TEXT    ? cell->text.length
                          : cell->type == CELL_STACK ? cell->stack
                          : cell->type > CELL_STACK  ? cell->number
                                                     : 0);
    buffer_advance(out, (size_t)(end - start));
    if (cell->type == CELL_TEXT)
        buffer_add(out, cell->text);
}

static struct cell decode_cell(struct bytes *in)
{
    struct cell cell = {.type = (enum cell_type)varint_get(in)};
    cell.owner = (owner_id)varint_get(in);
    const uint64_t number = varint_get(in);
    if (cell.type == CELL_TEXT)
        cell.text = bytes_take(in, number);
    else if (cell.type == CELL_STACK)
        cell.stack = (stack_id)number;
    else
        cell.number = number;
    return cell;
}

void intake_add_row(struct intake *intake, const struct cell *cells)
{
    const size_t count = intake->schema.columns.count;
    if (!intake->route || !intake_admit(intake, intake->schema.name, fingerprint_of(cells, count)))
        return;
    if (intake->route == ROUTE_LOAD) {
        table_add_row(intake->table, cells);
        return;
    }
    buffer_truncate(&intake->encoded, 0);
    for (size_t i = 0; i < count; i++)
        encode_cell(&intake->encoded, &cells[i]);
    pages_append_record(&intake->waiting_rows, buffer_text(&intake->encoded));
}

static bool load_waiting(struct intake *intake, const struct waiting_table *waiting,
                         struct error *error)
{
    struct pages *rows = &intake->waiting_rows;
    const struct label stage = label_printf("Loading %s", waiting->schema.name);
    struct cell *cells = xcalloc(waiting->schema.columns.count, sizeof *cells);
    struct table *table = begin_mapped(intake, &waiting->schema);
    bool may_go_on = true;
    for (uint64_t offset = waiting->start, row = 1; may_go_on && offset < waiting->end; row++) {
        buffer_truncate(&intake->encoded, 0);
        offset = pages_read_record(rows, offset, &intake->encoded);
        if (error_is_set(rows->error))
            break;
        struct bytes in = bytes_of(buffer_text(&intake->encoded));
        for (size_t i = 0; i < waiting->schema.columns.count; i++)
            cells[i] = decode_cell(&in);
        table_add_row(table, cells);
        if (row % ROWS_PER_REPORT == 0)
            may_go_on = writer_progress(intake->writer, stage.text,
                                        (double)offset / (double)rows->length, error);
    }
    table_end(table);
    free(cells);
    return may_go_on;
}

bool intake_finish(struct intake *intake, struct error *error)
{
    ARRAY_EACH (const struct waiting_table, waiting, &intake->waiting) {
        /* With no events at all, raw tables are what the user came to see. */
        const bool is_skipped =
            intake->has_events && mapping_skips(intake->mapping, waiting->schema.name);
        if (!is_skipped && !load_waiting(intake, waiting, error))
            return false;
    }
    return true;
}
