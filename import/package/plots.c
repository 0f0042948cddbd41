/* Puts a row on its schema's lanes: as an interval with its columns as fields, or as a value. */
#include "core/base/arith.h"
#include "import/package/schema.h"

#define MAX_INSTANCES 256
#define MAX_FIELD_BYTES 4096

static const struct {
    const char *concept;
    enum tint tint;
} tints[] = {
    {"Blue", TINT_BLUE},       {"Green", TINT_GREEN}, {"Purple", TINT_PURPLE},
    {"Orange", TINT_ORANGE},   {"Red", TINT_RED},     {"Low", TINT_GREEN},
    {"Moderate", TINT_ORANGE}, {"High", TINT_RED},    {"Success", TINT_GREEN},
    {"Failure", TINT_RED},     {"Error", TINT_RED},
};

static bool is_number(const struct value *value)
{
    return value->type == VALUE_INTEGER || value->type == VALUE_REAL;
}

static double real_of(const struct value *number)
{
    return number->type == VALUE_REAL ? number->real : (double)number->integer;
}

static bool values_equal(const struct value *a, const struct value *b)
{
    if (a->type != b->type)
        return is_number(a) && is_number(b) && real_of(a) == real_of(b);
    return a->type == VALUE_TEXT   ? text_equal(a->text, b->text)
           : a->type == VALUE_REAL ? a->real == b->real
                                   : a->integer == b->integer;
}

static bool passes(const struct schema *schema, const struct slice *slice, const struct value *row)
{
    bool has_match = false;
    for (size_t i = 0; i < slice->count; i++) {
        const struct view_filter *filter = &slice->items[i];
        has_match |= values_equal(&row[schema_find_column(schema, filter->column)], &filter->value);
        if (i + 1 < slice->count && filter[1].column == filter->column)
            continue;
        if (!has_match)
            return false;
        has_match = false;
    }
    return true;
}

static void add_value(struct buffer *out, const struct value *value)
{
    if (value->type == VALUE_TEXT)
        buffer_add(out, value->text);
    else if (value->type == VALUE_INTEGER)
        buffer_add_int(out, value->integer);
    else if (value->type == VALUE_REAL)
        buffer_add_real(out, value->real);
}

static void add_instance_title(struct buffer *title, const struct plot *plot, struct text instance)
{
    const char *format = plot->label_format, *place = strstr(format, "%s");
    if (plot->instance == NO_COLUMN)
        buffer_add_string(title, plot->title);
    else if (place)
        buffer_printf(title, "%.*s%.*s%s", (int)(place - format), format, TEXT_ARGS(instance),
                      place + 2);
    else
        buffer_printf(title, "%s: %.*s", *format ? format : plot->title, TEXT_ARGS(instance));
}

static struct plot_lane make_lane(const struct schema *schema, const struct plot *plot,
                                  struct text instance)
{
    struct writer *writer = schema->file->writer;
    struct buffer name = {0}, title = {0};
    buffer_add_string(&name, plot->name);
    if (plot->instance != NO_COLUMN)
        buffer_printf(&name, "/%.*s", TEXT_ARGS(instance));
    add_instance_title(&title, plot, instance);

    struct plot_lane lane = {.kind.placement = PLACE_PACKAGE};
    lane.kind.name = writer_name(writer, buffer_text(&name));
    lane.kind.title = writer_name(writer, buffer_text(&title));
    if (plot->is_counter) {
        const struct counter counter = {.name = lane.kind.name,
                                        .title = lane.kind.title,
                                        .heading = writer_name(writer, text_of(schema->title)),
                                        .unit = schema->columns.items[plot->value].unit,
                                        .role = ROLE_KEY_COUNTER};
        lane.counter = writer_counter(writer, &counter);
    }
    buffer_clear(&name);
    buffer_clear(&title);
    return lane;
}

static const struct plot_lane *find_lane(const struct schema *schema, struct plot *plot,
                                         const struct value *shown, struct buffer *scratch)
{
    buffer_truncate(scratch, 0);
    if (plot->instance != NO_COLUMN)
        add_value(scratch, &shown[plot->instance]);
    struct text instance = buffer_text(scratch);
    if (plot->lanes.count >= MAX_INSTANCES && !interner_find(&plot->instances, instance)) {
        package_file_warn(schema->file, schema->element,
                          "the instances of %s past the first %d share a lane", plot->title,
                          MAX_INSTANCES);
        instance = TEXT("(others)");
    }
    bool is_new;
    const uint32_t number = interner_add(&plot->instances, instance, &is_new);
    if (is_new)
        ARRAY_PUSH(&plot->lanes, make_lane(schema, plot, instance));
    return &plot->lanes.items[number - 1];
}

/* The table has everything, so what does not fit here is only cut from view. */
static string_id fields_of(const struct schema *schema, const struct value *shown,
                           struct buffer *json)
{
    buffer_truncate(json, 0);
    for (size_t i = schema->is_interval ? 2 : 1; i < schema->columns.count; i++) {
        const size_t length_before = json->length;
        if (shown[i].type == VALUE_NULL)
            continue;
        buffer_add_char(json, json->length ? ',' : '{');
        buffer_add_json_string(json, text_of(schema->columns.items[i].mnemonic));
        buffer_add_char(json, ':');
        if (shown[i].type == VALUE_TEXT)
            buffer_add_json_string(json, (struct text){shown[i].text.data,
                                                       MIN(shown[i].text.length, MAX_FIELD_BYTES)});
        else
            add_value(json, &shown[i]);
        if (json->length >= MAX_TEXT_BYTES)
            buffer_truncate(json, length_before);
    }
    if (!json->length)
        return 0;
    buffer_add_char(json, '}');
    return writer_text(schema->file->writer, buffer_text(json));
}

static string_id label_of(const struct schema *schema, const struct plot *plot,
                          const struct value *shown, struct buffer *label)
{
    const size_t candidates[] = {plot->label, plot->value, schema->primary_column};
    buffer_truncate(label, 0);
    for (size_t i = 0; i < COUNT_OF(candidates) && !label->length; i++)
        if (candidates[i] != NO_COLUMN)
            add_value(label, &shown[candidates[i]]);
    return writer_text(schema->file->writer,
                       label->length ? buffer_text(label) : text_of(schema->title));
}

static enum tint tint_of(const struct plot *plot, const struct value *row)
{
    if (plot->colour != NO_COLUMN && row[plot->colour].type == VALUE_TEXT)
        for (size_t i = 0; i < COUNT_OF(tints); i++)
            if (text_is(row[plot->colour].text, tints[i].concept))
                return tints[i].tint;
    return TINT_AUTO;
}

void plots_draw(struct schema *schema, const struct row_match *match, const struct value *row,
                const struct value *shown)
{
    struct writer *writer = schema->file->writer;
    struct buffer scratch = {0};
    struct interval interval = {.start_ns = match->start_ns,
                                .duration_ns = match->duration_ns,
                                .is_open = match->is_open,
                                .fields = fields_of(schema, shown, &scratch),
                                .owner = match->owner,
                                .cpu = match->cpu,
                                .stack = match->stack};
    ARRAY_EACH (struct plot, plot, &schema->plots) {
        if (!passes(schema, &plot->slice, row) ||
            (plot->is_counter && !is_number(&row[plot->value])))
            continue;
        const struct plot_lane *lane = find_lane(schema, plot, shown, &scratch);
        if (plot->is_counter) {
            writer_add_value(writer, lane->counter, match->start_ns, match->duration_ns,
                             real_of(&row[plot->value]));
        } else {
            interval.name = label_of(schema, plot, shown, &scratch);
            interval.tint = tint_of(plot, row);
            writer_add_interval(writer, &lane->kind, &interval);
        }
    }
    buffer_clear(&scratch);
}
