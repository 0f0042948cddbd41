/* Runs an os-signpost schema over the signposts of every input, which are already paired. */
#include "core/write/read_back.h"
#include "import/package/schema.h"

#define SIGNPOSTS_PER_REPORT 4096

struct visit {
    struct schema *schema;
    uint64_t count;
    struct error *error;
};

static bool matches(const struct schema *schema, const struct pattern *pattern,
                    struct operand *parts, struct text message, struct operand *bindings)
{
    parts[PART_RAW_MESSAGE] = text_operand(message.data ? message : TEXT(""));
    return pattern_match(pattern, parts, schema->file->writer, bindings);
}

static bool visit_signpost(void *context, const struct signpost *signpost, struct text message,
                           struct text end_message)
{
    struct visit *visit = context;
    struct schema *schema = visit->schema;
    struct writer *writer = schema->file->writer;
    if (schema->is_interval != (signpost->is_open || signpost->duration_ns != NO_DURATION))
        return true;

    /* Copies, since adding a row can move the writer's names. */
    const string_id names[] = {signpost->subsystem, signpost->category, signpost->name};
    char *copies[COUNT_OF(names)];
    struct operand parts[PART_COUNT], bindings[MAX_VARIABLES];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        copies[i] = text_copy(writer_name_text(writer, names[i]));
        parts[PART_SUBSYSTEM + i] = text_operand(text_of(copies[i]));
    }
    parts_set_origin(parts, writer, signpost->owner, signpost->stack);
    memset(bindings, 0, schema->variables.ends.count * sizeof *bindings);

    if (matches(schema, &schema->start, parts, message, bindings) &&
        (signpost->is_open || matches(schema, &schema->end, parts, end_message, bindings)))
        rows_add(schema,
                 &(struct row_match){signpost->start_ns, signpost->duration_ns, signpost->is_open,
                                     signpost->owner, NO_CPU, signpost->stack, bindings});
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        free(copies[i]);
    return ++visit->count % SIGNPOSTS_PER_REPORT ||
           writer_progress(writer, "Running packages", FRACTION_UNKNOWN, visit->error);
}

bool signpost_rows_add_all(struct schema *schema, struct error *error)
{
    struct writer *writer = schema->file->writer;
    struct signpost_filter filter;
    filter.subsystem = writer_name(writer, pattern_wanted(&schema->start, PART_SUBSYSTEM).text);
    filter.category = writer_name(writer, pattern_wanted(&schema->start, PART_CATEGORY).text);
    filter.name = writer_name(writer, pattern_wanted(&schema->start, PART_NAME).text);
    return writer_read_signposts(writer, filter, visit_signpost,
                                 &(struct visit){schema, .error = error});
}
