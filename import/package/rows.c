/* Works out the columns of a row from the variables that its events bound. */
#include "core/base/utf8.h"
#include "import/package/schema.h"

#include <inttypes.h>
#include <math.h>

void parts_set_origin(struct operand *parts, struct writer *writer, owner_id owner, stack_id stack)
{
    const owner_id process = writer_process(writer, writer_pid(writer, owner));
    parts[PART_THREAD] = (struct operand){OPERAND_THREAD, .integer = owner};
    parts[PART_PROCESS] = (struct operand){OPERAND_PROCESS, .integer = process};
    parts[PART_BACKTRACE] = (struct operand){OPERAND_STACK, .integer = stack};
}

/* The table is written directly, so its text must be made valid here. */
static struct value clean_text(struct text text, struct evaluation *evaluation)
{
    if (!text.data || utf8_is_clean(text))
        return text_value(text);
    struct buffer cleaned = {0};
    utf8_add_clean(&cleaned, text);
    return text_value(evaluation_keep(evaluation, &cleaned));
}

static struct value value_of(const struct operand *operand, enum column_type type,
                             const struct writer *writer, struct evaluation *evaluation)
{
    const owner_id owner = (owner_id)operand->integer;
    if (operand->type == OPERAND_NONE)
        return NULL_VALUE;
    if (operand->type == OPERAND_STACK)
        return id_value((stack_id)operand->integer);
    if (operand->type == OPERAND_THREAD && type != COLUMN_PROCESS)
        return int_or_null(writer_tid(writer, owner), NO_TID);
    if (operand->type == OPERAND_THREAD || operand->type == OPERAND_PROCESS)
        return int_or_null(writer_pid(writer, owner), NO_PID);
    if (operand->type == OPERAND_TEXT)
        return clean_text(operand->text, evaluation);

    if (type == COLUMN_TEXT) {
        struct buffer text = {0};
        operand_render(operand, &text);
        return text_value(evaluation_keep(evaluation, &text));
    }
    if (type == COLUMN_INTEGER && operand->type == OPERAND_REAL && fabs(operand->real) < 0x1p63)
        return int_value((int64_t)operand->real);
    return type == COLUMN_REAL || operand->type == OPERAND_REAL ? real_value(operand_real(operand))
                                                                : int_value(operand->integer);
}

/* A string's id with its text, or with the news that it has none. */
static struct value describe_string(const struct operand *id, struct evaluation *evaluation)
{
    struct buffer text = {0};
    buffer_printf(&text, "0x%" PRIx64 " ", (uint64_t)id->integer);
    utf8_add_clean(&text, id->string.data ? id->string : TEXT("(the string is missing)"));
    return text_value(evaluation_keep(evaluation, &text));
}

static void fill_column(const struct schema *schema, const struct schema_column *column,
                        bool is_open, struct evaluation *evaluation, struct value *stored,
                        struct value *shown)
{
    const bool has_stand_in = is_open && column->while_open.nodes.count;
    const struct operand result =
        expression_evaluate(has_stand_in ? &column->while_open : &column->expression, evaluation);
    if (evaluation->problem)
        package_file_warn(schema->file, column->element, "the column %s is null where %s",
                          column->mnemonic, evaluation->problem);
    if (result.type == OPERAND_TEXT &&
        (column->type == COLUMN_INTEGER || column->type == COLUMN_REAL))
        package_file_warn(schema->file, column->element,
                          "the column %s is for numbers but holds text, which graphs leave out",
                          column->mnemonic);

    const bool is_lookup = column->is_string_from && !has_stand_in;
    *stored = is_lookup ? clean_text(result.string, evaluation)
                        : value_of(&result, column->type, schema->file->writer, evaluation);
    const bool shows_id = is_lookup ? !result.string.data : column->type == COLUMN_STRING_ID;
    *shown =
        shows_id && result.type == OPERAND_INTEGER ? describe_string(&result, evaluation) : *stored;
}

void rows_add(struct schema *schema, const struct row_match *match)
{
    struct value row[MAX_COLUMNS], shown[MAX_COLUMNS];
    struct evaluation evaluation = {.bindings = match->bindings};
    size_t count = 0;
    row[count++] = int_value(match->start_ns);
    if (schema->is_interval)
        row[count++] = match->is_open ? NULL_VALUE : int_value(match->duration_ns);
    memcpy(shown, row, count * sizeof *row);
    for (; count < schema->columns.count; count++)
        fill_column(schema, &schema->columns.items[count], match->is_open, &evaluation, &row[count],
                    &shown[count]);
    writer_add_row(schema->table, row, count);
    schema->has_rows = true;
    plots_draw(schema, match, row, shown);
    evaluation_clear(&evaluation);
}
