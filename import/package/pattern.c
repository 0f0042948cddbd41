#include "import/package/pattern.h"

#include "import/package/token.h"

#include <inttypes.h>

static const struct {
    const char *name;
    int shift, bits; /* within a debugid */
} part_layouts[PART_COUNT] = {
    {"class", 24, 8}, {"subclass", 16, 8},
    {"code", 2, 14},  {"function", 0, 2},
    {"CPU"},          {"arg1"},
    {"arg2"},         {"arg3"},
    {"arg4"},         {"thread"},
    {"process"},      {"user-backtrace"},
    {"subsystem"},    {"category"},
    {"name"},         {"raw-message"},
};

struct pattern_reader {
    struct pattern *pattern;
    const struct element *element;
    struct interner *variables;
    char *rest;
    struct error *error;
};

/* A lone question mark matches anything and binds nothing. */
static bool read_variable(struct pattern_reader *reader, struct text name, struct term *term)
{
    if (!name.length)
        return true;
    term->variable = interner_add(reader->variables, name, NULL) - 1;
    if (term->variable >= MAX_VARIABLES)
        return element_fail(reader->element, reader->error,
                            "a schema can have at most %d variables", MAX_VARIABLES);
    reader->pattern->variables |= UINT64_C(1) << term->variable;
    return true;
}

static bool read_message(struct pattern_reader *reader)
{
    reader->pattern->has_message = true;
    for (struct token token; (token = token_next(&reader->rest)).type != TOKEN_END;) {
        struct term term = {.variable = NO_VARIABLE};
        if (token.type == TOKEN_STRING)
            term.wanted = text_operand(token.text);
        else if (token.type != TOKEN_VARIABLE)
            return element_fail(reader->element, reader->error,
                                "a <message> holds quoted text and ?variables, such as "
                                "\"size: \" ?bytes");
        else if (!read_variable(reader, token.text, &term))
            return false;
        if (token.text.length || token.type == TOKEN_VARIABLE)
            ARRAY_PUSH(&reader->pattern->message, term);
    }
    return true;
}

static bool narrow_debugid(struct pattern_reader *reader, const struct term *term)
{
    const int shift = part_layouts[term->part].shift, bits = part_layouts[term->part].bits;
    const uint32_t largest = (UINT32_C(1) << bits) - 1;
    if (!bits || term->wanted.type == OPERAND_NONE)
        return true;
    if ((uint64_t)term->wanted.integer > largest)
        return element_fail(reader->element, reader->error, "<%s> goes from 0 to %" PRIu32,
                            reader->element->name, largest);
    reader->pattern->debugid_mask |= largest << shift;
    reader->pattern->debugid |= (uint32_t)term->wanted.integer << shift;
    return true;
}

/* A value, `?name`, or both with & between. */
static bool read_term(struct pattern_reader *reader, enum part part)
{
    const bool is_text = part >= PART_SUBSYSTEM;
    struct term term = {.part = part, .variable = NO_VARIABLE};
    struct token token = token_next(&reader->rest);
    bool needs_value = true;
    if (token.type == TOKEN_VARIABLE) {
        if (!read_variable(reader, token.text, &term))
            return false;
        token = token_next(&reader->rest);
        needs_value = token.type == TOKEN_AND;
        token = needs_value ? token_next(&reader->rest) : token;
    }
    if (needs_value && token.type == (is_text ? TOKEN_STRING : TOKEN_WORD)) {
        term.wanted = is_text ? text_operand(token.text) : operand_parse(token.text);
        needs_value = !is_text && term.wanted.type != OPERAND_INTEGER;
        token = token_next(&reader->rest);
    }
    if (needs_value || token.type != TOKEN_END)
        return element_fail(reader->element, reader->error,
                            "<%s> takes %s or a ?variable, not `%s`", reader->element->name,
                            is_text ? "text in double quotes" : "a whole number",
                            element_text(reader->element));
    ARRAY_PUSH(&reader->pattern->terms, term);
    return narrow_debugid(reader, &term);
}

bool pattern_add(struct pattern *pattern, const struct package_file *file,
                 const struct element *element, bool is_for_signposts, struct interner *variables,
                 struct error *error)
{
    struct pattern_reader reader = {pattern, element, variables, xstrdup(element_text(element)),
                                    error};
    ARRAY_PUSH(&pattern->sources, reader.rest);
    if (is_for_signposts && element_is(element, "message"))
        return read_message(&reader);
    const enum part limit = is_for_signposts ? PART_COUNT : PART_SUBSYSTEM;
    for (enum part part = is_for_signposts ? PART_THREAD : PART_CLASS; part < limit; part++)
        if (element_is(element, part_layouts[part].name))
            return read_term(&reader, part);
    package_file_warn_unsupported(file, element);
    return true;
}

struct operand pattern_wanted(const struct pattern *pattern, enum part part)
{
    ARRAY_EACH (const struct term, term, &pattern->terms)
        if (term->part == part)
            return term->wanted;
    return (struct operand){OPERAND_NONE};
}

static bool bind_variable(size_t variable, const struct operand *value, struct operand *bindings)
{
    if (variable == NO_VARIABLE)
        return true;
    if (bindings[variable].type == OPERAND_NONE)
        bindings[variable] = *value;
    return operand_equal(&bindings[variable], value);
}

static bool is_wanted(const struct term *term, struct operand value, const struct writer *writer)
{
    if (value.type == OPERAND_THREAD)
        value = integer_operand(writer_tid(writer, (owner_id)value.integer));
    else if (value.type == OPERAND_PROCESS)
        value = integer_operand(writer_pid(writer, (owner_id)value.integer));
    return term->wanted.type == OPERAND_NONE || operand_equal(&term->wanted, &value);
}

static bool has_at(struct text text, size_t offset, struct text part)
{
    return offset <= text.length && part.length <= text.length - offset &&
           text_equal((struct text){text.data + offset, part.length}, part);
}

/* Only the finished message is at hand, so a variable runs up to the literal that follows it. With
 * another variable next, it runs up to a space. */
static size_t variable_length(const struct term *term, const struct term *last, struct text rest)
{
    if (term == last)
        return rest.length;
    const struct text stop = term[1].wanted.type == OPERAND_TEXT ? term[1].wanted.text : TEXT(" ");
    if (term + 1 == last && last->wanted.type == OPERAND_TEXT && stop.length <= rest.length)
        return rest.length - stop.length;
    size_t length = 0;
    while (length < rest.length && rest.data[length] == ' ')
        length++;
    while (length < rest.length && !has_at(rest, length, stop))
        length++;
    return length;
}

static bool match_message(const struct pattern *pattern, struct text rest, struct operand *bindings)
{
    ARRAY_EACH (const struct term, term, &pattern->message) {
        size_t length = term->wanted.text.length;
        if (term->wanted.type == OPERAND_TEXT) {
            if (!has_at(rest, 0, term->wanted.text))
                return false;
        } else {
            length =
                variable_length(term, &pattern->message.items[pattern->message.count - 1], rest);
            const struct operand value = operand_parse(text_trim((struct text){rest.data, length}));
            if (!bind_variable(term->variable, &value, bindings))
                return false;
        }
        rest = text_skip(rest, length);
    }
    return !text_trim(rest).length;
}

bool pattern_match(const struct pattern *pattern, const struct operand *parts,
                   const struct writer *writer, struct operand *bindings)
{
    ARRAY_EACH (const struct term, term, &pattern->terms)
        if (!is_wanted(term, parts[term->part], writer) ||
            !bind_variable(term->variable, &parts[term->part], bindings))
            return false;
    return !pattern->has_message || match_message(pattern, parts[PART_RAW_MESSAGE].text, bindings);
}

void pattern_clear(struct pattern *pattern)
{
    for (size_t i = 0; i < pattern->sources.count; i++)
        free(pattern->sources.items[i]);
    ARRAY_CLEAR(&pattern->sources);
    ARRAY_CLEAR(&pattern->terms);
    ARRAY_CLEAR(&pattern->message);
}
