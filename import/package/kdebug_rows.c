/* An END finds its START by the variables that both patterns bind. A START keeps a copy of every
 * string that its arguments name: by the END, dyld has cleared the id, which is why Instruments
 * shows such columns as "n/a". */
#include "import/package/kdebug_rows.h"

/* The strings of its bindings follow them. */
struct open_row {
    struct row_match match;
    struct operand bindings[];
};

struct row_end {
    const struct schema *schema;
    const struct row_match *match;
};

static size_t variable_count(const struct schema *schema)
{
    return schema->variables.ends.count;
}

static bool is_shared(const struct schema *schema, size_t variable)
{
    return (schema->start.variables & schema->end.variables) >> variable & 1;
}

/* Ids such as dyld's begin again in each process, so the nearest START is the likeliest. */
static struct span_keys keys_of(const struct schema *schema, const struct row_match *match)
{
    uint64_t key = 0;
    for (size_t i = 0; i < variable_count(schema); i++)
        if (is_shared(schema, i))
            key = hash_combine(key, (uint64_t)match->bindings[i].integer);
    return span_keys_by_owner(schema->file->writer, key, match->owner);
}

static bool shares_bindings(const void *span, const void *context)
{
    const struct open_row *row = span;
    const struct row_end *end = context;
    for (size_t i = 0; i < variable_count(end->schema); i++)
        if (is_shared(end->schema, i) &&
            !operand_equal(&row->bindings[i], &end->match->bindings[i]))
            return false;
    return true;
}

static void cut_oldest(struct schema *schema, int64_t time_ns)
{
    struct open_row *row = open_spans_first(&schema->open);
    row->match.is_open = true;
    row->match.duration_ns = time_ns == NO_TIME ? NO_DURATION : time_ns - row->match.start_ns;
    rows_add(schema, &row->match);
    open_spans_remove(&schema->open, row);
}

static void begin_row(struct schema *schema, const struct row_match *start)
{
    if (schema->open.count == MAX_OPEN_SPANS) {
        package_file_warn(schema->file, schema->element,
                          "intervals of %s were cut short because over %d were open at once",
                          schema->id, MAX_OPEN_SPANS);
        cut_oldest(schema, start->start_ns);
    }
    const size_t count = variable_count(schema);
    size_t string_bytes = 0;
    for (size_t i = 0; i < count; i++)
        string_bytes += start->bindings[i].string.length;

    struct open_row *row =
        open_spans_add(&schema->open, keys_of(schema, start),
                       sizeof *row + count * sizeof *row->bindings + string_bytes);
    row->match = *start;
    row->match.bindings = row->bindings;
    char *copy = (char *)(row->bindings + count);
    for (size_t i = 0; i < count; i++) {
        row->bindings[i] = start->bindings[i];
        struct text *string = &row->bindings[i].string;
        if (string->data)
            string->data = memcpy(copy, string->data, string->length);
        copy += string->length;
    }
}

static bool end_row(struct schema *schema, const struct row_match *end)
{
    struct open_row *row = open_spans_find(&schema->open, keys_of(schema, end), shares_bindings,
                                           &(struct row_end){schema, end}, NULL);
    if (!row)
        return false;
    for (size_t i = 0; i < variable_count(schema); i++) {
        if (row->bindings[i].type == OPERAND_NONE)
            row->bindings[i] = end->bindings[i];
        if (!row->bindings[i].string.data)
            row->bindings[i].string = end->bindings[i].string;
    }
    row->match.duration_ns = end->start_ns - row->match.start_ns;
    rows_add(schema, &row->match);
    open_spans_remove(&schema->open, row);
    return true;
}

static bool matches(const struct schema *schema, const struct pattern *pattern,
                    const struct operand *parts, struct operand *bindings)
{
    memset(bindings, 0, variable_count(schema) * sizeof *bindings);
    return pattern_match(pattern, parts, schema->file->writer, bindings);
}

static bool may_match(const struct schema *schema, uint32_t debugid)
{
    return (debugid & schema->start.debugid_mask) == schema->start.debugid ||
           (schema->is_interval && (debugid & schema->end.debugid_mask) == schema->end.debugid);
}

bool kdebug_rows_want(const struct kdebug_rows *rows, uint32_t debugid)
{
    for (size_t i = 0; i < rows->schemas.count; i++)
        if (may_match(rows->schemas.items[i], debugid))
            return true;
    return false;
}

/* One record can end an interval and begin the next. */
static void apply_schema(struct schema *schema, const struct operand *parts, struct row_match match)
{
    struct operand bindings[MAX_VARIABLES];
    match.bindings = bindings;
    const bool is_lone_end = schema->is_interval &&
                             matches(schema, &schema->end, parts, bindings) &&
                             !end_row(schema, &match);
    if (matches(schema, &schema->start, parts, bindings))
        (schema->is_interval ? begin_row : rows_add)(schema, &match);
    else if (is_lone_end)
        package_file_warn(schema->file, child_named(schema->element, "end-pattern"),
                          "ends of %s whose beginning was not recorded make no row", schema->id);
}

void kdebug_rows_see(struct kdebug_rows *rows, int64_t time_ns, const struct record *record,
                     owner_id thread, stack_id stack)
{
    if (!kdebug_rows_want(rows, record->debugid))
        return;
    struct operand parts[PART_COUNT] = {
        [PART_CLASS] = integer_operand(debugid_class(record->debugid)),
        [PART_SUBCLASS] = integer_operand(debugid_subclass(record->debugid)),
        [PART_CODE] = integer_operand(debugid_code(record->debugid)),
        [PART_FUNCTION] = integer_operand(debugid_function(record->debugid)),
        [PART_CPU] = {record->cpu == NO_CPU ? OPERAND_NONE : OPERAND_INTEGER, record->cpu},
    };
    for (size_t i = 0; i < ARGUMENT_COUNT; i++) {
        parts[PART_ARG1 + i] = integer_operand((int64_t)record->args[i]);
        parts[PART_ARG1 + i].string = string_table_get(&rows->strings, record->args[i]);
    }
    parts_set_origin(parts, rows->writer, thread, stack);
    const struct row_match match = {time_ns, NO_DURATION, false, thread, record->cpu, stack};
    for (size_t i = 0; i < rows->schemas.count; i++)
        if (may_match(rows->schemas.items[i], record->debugid))
            apply_schema(rows->schemas.items[i], parts, match);
}

void kdebug_rows_break(struct kdebug_rows *rows, int64_t time_ns)
{
    for (size_t i = 0; i < rows->schemas.count; i++) {
        struct schema *schema = rows->schemas.items[i];
        while (schema->open.count)
            cut_oldest(schema, time_ns);
    }
}

void kdebug_rows_clear(struct kdebug_rows *rows)
{
    ARRAY_CLEAR(&rows->schemas);
    string_table_clear(&rows->strings);
}
