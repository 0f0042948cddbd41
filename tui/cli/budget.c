#include "tui/cli/budget.h"

#include "core/base/arith.h"
#include "tui/cli/printer.h"

#include <ctype.h>
#include <math.h>

#define OPERATOR_CHARACTERS "<>=!"
#define EXAMPLE "'p95_ns > 16ms'"

/* How many of a row's texts serve to name it. */
#define IDENTIFYING_FIELDS 3

struct relation {
    const char *symbol;
    bool if_less, if_equal, if_greater;
};

static const struct relation relations[] = {
    {"<", true, false, false},  {"<=", true, true, false}, {"=", false, true, false},
    {"==", false, true, false}, {"!=", true, false, true}, {">=", false, true, true},
    {">", false, false, true},
};

struct budget_term {
    struct text field, written; /* the value, without its quotes */
    const struct relation *relation;
    bool is_number;
    double number;
    enum unit unit; /* UNIT_COUNT for a bare number, which is in the field's own unit */

    bool is_ever_met;

    /* Among the rows that meet the other terms, since one field may have several units. */
    bool has_suited;
    const char *misfit; /* what the field held instead, or NULL */
};

struct condition {
    const char *text;
    ARRAY(struct budget_term) terms;
    int64_t row_count; /* of those that meet it */
    struct buffer first_row;
};

/* ---- Reading ---- */

static bool read_unit(struct budget_term *term, struct text suffix)
{
    struct buffer one = {0};
    buffer_printf(&one, "1%.*s", TEXT_ARGS(suffix));
    int64_t scale = 1;
    term->unit = text_is(suffix, "%")                                          ? UNIT_PERCENT
                 : !isalpha((uint8_t)suffix.data[0]) && !text_is(suffix, "µs") ? UNIT_COUNT
                 : parse_time(buffer_text(&one), &scale)                       ? UNIT_NS
                 : parse_size(buffer_text(&one), &scale)                       ? UNIT_BYTES
                                                                               : UNIT_COUNT;
    buffer_clear(&one);
    /* So that 16.1ms is exactly what it says. */
    if (term->unit == UNIT_NS || term->unit == UNIT_BYTES)
        term->number = round(term->number * (double)scale);
    return term->unit != UNIT_COUNT;
}

static void read_number(struct budget_term *term)
{
    char *copy = text_copy(term->written), *end;
    term->number = strtod(copy, &end);
    const struct text suffix = text_trim(text_of(end));
    term->is_number =
        end > copy && isfinite(term->number) && (!suffix.length || read_unit(term, suffix));
    free(copy);
}

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t\n");
}

/* The length of the "and" that stands here between spaces, or 0. */
static size_t joint_length(const char *at)
{
    const char *word = skip_spaces(at);
    const bool is_joint =
        word > at &&
        (text_starts_with(text_of(word), "and") || text_starts_with(text_of(word), "AND")) &&
        (!word[3] || isspace((uint8_t)word[3]));
    return is_joint ? (size_t)(word - at) + 3 : 0;
}

/* Returns where it ends, or NULL. */
static const char *read_value(struct budget_term *term, const char *at)
{
    if (*at == '"' || *at == '\'') {
        const char *end = strchr(at + 1, *at);
        term->written = (struct text){at + 1, end ? (size_t)(end - at) - 1 : 0};
        return end ? end + 1 : NULL;
    }
    const char *end = at;
    while (*end && !joint_length(end))
        end++;
    term->written = text_trim(text_between(at, end));
    read_number(term);
    /* Otherwise 'name = a or name = b' would be about one odd name, and never be met. */
    return term->written.length && at + strcspn(at, OPERATOR_CHARACTERS) >= end ? end : NULL;
}

static const char *read_term(struct budget_term *term, const char *at)
{
    const size_t length = strcspn(at, OPERATOR_CHARACTERS);
    const struct text symbol = {at + length, strspn(at + length, OPERATOR_CHARACTERS)};
    term->field = text_trim((struct text){at, length});
    for (size_t i = 0; i < COUNT_OF(relations); i++)
        if (text_is(symbol, relations[i].symbol))
            term->relation = &relations[i];
    return term->field.length && term->relation
               ? read_value(term, skip_spaces(symbol.data + symbol.length))
               : NULL;
}

static bool is_ordering(const struct budget_term *term)
{
    return term->relation->if_less != term->relation->if_greater;
}

static bool read_condition(struct condition *condition, struct error *error)
{
    for (const char *at = condition->text;; at += joint_length(at)) {
        struct budget_term term = {0};
        at = read_term(&term, at);
        if (!at || (*skip_spaces(at) && !joint_length(at)))
            return FAIL(error,
                        "--fail-if takes terms such as " EXAMPLE " joined by `and`, not '%s'; "
                        "repeat the option for `or`, and quote text that holds < > = or !",
                        condition->text);
        if (is_ordering(&term) && !term.is_number)
            return FAIL(error,
                        "--fail-if: '%.*s' is not a number, a time such as 16ms, a size such as "
                        "1.5MB or a percentage",
                        TEXT_ARGS(term.written));
        ARRAY_PUSH(&condition->terms, term);
        if (!joint_length(at))
            return true;
    }
}

bool budget_read(struct budget *budget, struct path_list texts, struct error *error)
{
    for (size_t i = 0; i < texts.count; i++) {
        ARRAY_PUSH(&budget->conditions, (struct condition){texts.items[i]});
        if (!read_condition(&budget->conditions.items[i], error))
            return false;
    }
    return true;
}

void budget_clear(struct budget *budget)
{
    ARRAY_EACH (struct condition, condition, &budget->conditions) {
        ARRAY_CLEAR(&condition->terms);
        buffer_clear(&condition->first_row);
    }
    ARRAY_CLEAR(&budget->conditions);
}

/* ---- Trying rows ---- */

/* `row->count` if there is none. */
static size_t column_of(const struct row *row, struct text field)
{
    size_t column = 0;
    while (column < row->count && !text_is(field, row->entries.items[column].column.field))
        column++;
    return column;
}

static enum unit unit_by_name(struct text field)
{
    return text_ends_with(field, "_ns")       ? UNIT_NS
           : text_ends_with(field, "percent") ? UNIT_PERCENT
           : text_ends_with(field, "bytes")   ? UNIT_BYTES
                                              : UNIT_COUNT;
}

static enum unit unit_of(const struct row *row, size_t column, struct text field)
{
    const size_t named = text_is(field, "value") ? column_of(row, TEXT("unit")) : row->count;
    for (enum unit unit = 0; named < row->count && unit < UNIT_LIMIT; unit++)
        if (text_is(buffer_text(&row->entries.items[named].text), unit_name(unit)))
            return unit;
    const enum unit unit = row->entries.items[column].cell.unit;
    return unit != UNIT_COUNT ? unit : unit_by_name(field);
}

static const char *words_for(enum unit unit)
{
    return unit == UNIT_NS        ? "a time"
           : unit == UNIT_BYTES   ? "a size"
           : unit == UNIT_PERCENT ? "a percentage"
                                  : "a plain number";
}

static void note_misfit(struct budget *budget, const struct budget_term *term, const char *held)
{
    error_set(&budget->mistake, "--fail-if: %.*s is %s, and '%.*s' is %s", TEXT_ARGS(term->field),
              held, TEXT_ARGS(term->written), term->is_number ? words_for(term->unit) : "text");
}

static void note_lack(struct budget *budget, const struct budget_term *term, const struct row *row)
{
    struct buffer names = {0};
    for (size_t i = 0; i < row->count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", row->entries.items[i].column.field);
    error_set(&budget->mistake, "--fail-if: there is no field '%.*s'; the rows have %s",
              TEXT_ARGS(term->field), buffer_string(&names));
    buffer_clear(&names);
}

static bool suits(const struct budget_term *term, enum unit unit)
{
    return term->is_number && (term->unit == UNIT_COUNT || term->unit == unit);
}

void budget_check_fields(struct budget *budget, const struct row *row)
{
    ARRAY_EACH (const struct condition, condition, &budget->conditions) {
        ARRAY_EACH (const struct budget_term, term, &condition->terms) {
            const enum unit unit = unit_by_name(term->field);
            if (column_of(row, term->field) == row->count)
                note_lack(budget, term, row);
            else if (unit != UNIT_COUNT && !suits(term, unit))
                note_misfit(budget, term, words_for(unit));
        }
    }
}

struct trial {
    bool is_null, is_met;
    const char *misfit;
};

static struct trial try_term(const struct budget_term *term, const struct row *row)
{
    const size_t column = column_of(row, term->field);
    const struct value value = column < row->count ? row_value(row, column) : NULL_VALUE;
    const struct relation *relation = term->relation;
    if (value.type == VALUE_NULL)
        return (struct trial){.is_null = true};
    if (value.type >= VALUE_TEXT)
        return is_ordering(term) ? (struct trial){.misfit = "text"}
                                 : (struct trial){.is_met = text_equal(value.text, term->written) ==
                                                            relation->if_equal};
    const enum unit unit = unit_of(row, column, term->field);
    if (!suits(term, unit))
        return (struct trial){.misfit = words_for(unit)};
    const double number = value.type == VALUE_REAL ? value.real : (double)value.integer;
    return (struct trial){.is_met = number < term->number   ? relation->if_less
                                    : number > term->number ? relation->if_greater
                                                            : relation->if_equal};
}

/* Its first texts, and the numbers that the condition is about. */
static void describe_row(struct buffer *out, const struct condition *condition,
                         const struct row *row)
{
    size_t text_count = 0;
    for (size_t i = 0; i < row->count; i++) {
        const char *field = row->entries.items[i].column.field;
        const struct value value = row_value(row, i);
        bool is_named = false;
        ARRAY_EACH (const struct budget_term, term, &condition->terms)
            is_named |= text_is(term->field, field);
        const char *comma = out->length ? ", " : "";
        const enum unit unit = unit_of(row, i, text_of(field));
        const double number = value.type == VALUE_REAL ? value.real : (double)value.integer;
        if (value.type == VALUE_TEXT && !strstr(field, "unit") && text_count++ < IDENTIFYING_FIELDS)
            buffer_printf(out, "%s%s %.*s", comma, field, TEXT_ARGS(value.text));
        else if (is_named && value.type < VALUE_TEXT && unit == UNIT_COUNT)
            buffer_printf(out, "%s%s %.15g", comma, field, number);
        else if (is_named && value.type < VALUE_TEXT)
            buffer_printf(out, "%s%s %s", comma, field, format_quantity(number, unit).text);
    }
}

static void try_condition(struct condition *condition, const struct row *row)
{
    size_t unmet_count = 0, null_count = 0;
    ARRAY_EACH (struct budget_term, term, &condition->terms) {
        const struct trial trial = try_term(term, row);
        term->is_ever_met |= trial.is_met;
        null_count += trial.is_null;
        unmet_count += !trial.is_met;
    }
    if (null_count || unmet_count > 1)
        return;
    ARRAY_EACH (struct budget_term, term, &condition->terms) {
        const struct trial trial = try_term(term, row);
        if (unmet_count && trial.is_met)
            continue;
        term->has_suited |= !trial.misfit;
        term->misfit = trial.misfit;
    }
    if (!unmet_count && !condition->row_count++)
        describe_row(&condition->first_row, condition, row);
}

void budget_try(struct budget *budget, const struct row *row)
{
    ARRAY_EACH (struct condition, condition, &budget->conditions)
        try_condition(condition, row);
}

bool budget_is_sound(struct budget *budget)
{
    ARRAY_EACH (const struct condition, condition, &budget->conditions)
        ARRAY_EACH (const struct budget_term, term, &condition->terms)
            if (term->misfit && !term->has_suited)
                note_misfit(budget, term, term->misfit);
    return !error_is_set(&budget->mistake);
}

static const struct budget_term *absent_name(const struct condition *condition)
{
    ARRAY_EACH (const struct budget_term, term, &condition->terms)
        if (!term->is_number && term->relation->if_equal && !term->is_ever_met)
            return term;
    return NULL;
}

void budget_warn_of_absent_names(const struct budget *budget, FILE *err)
{
    ARRAY_EACH (const struct condition, condition, &budget->conditions) {
        const struct budget_term *term = absent_name(condition);
        if (term && condition->terms.count > 1)
            print_line(err, "lanescope: warning: --fail-if: no row has the %.*s '%.*s'",
                       TEXT_ARGS(term->field), TEXT_ARGS(term->written));
    }
}

bool budget_is_broken(const struct budget *budget, struct error *error)
{
    struct buffer message = {0};
    ARRAY_EACH (const struct condition, condition, &budget->conditions)
        if (condition->row_count)
            buffer_printf(&message, "%s%s met '%s'%s %s", message.length ? "; " : "",
                          format_counted(condition->row_count, "row").text, condition->text,
                          condition->row_count > 1 ? ", first" : ":",
                          buffer_string(&condition->first_row));
    const bool is_broken = message.length;
    if (is_broken)
        error_set(error, "%s", message.data);
    buffer_clear(&message);
    return is_broken;
}
