/* Parses expressions. evaluate.c runs them. */
#include "import/package/expression.h"

#include "core/base/units.h"
#include "import/package/token.h"

#define MAX_NESTING 100
#define ANY_NUMBER SIZE_MAX

static const struct builtin {
    const char *name;
    enum operation operation;
    size_t fewest_arguments, most_arguments;
} functions[] = {
    {"and", OPERATION_AND, 1, ANY_NUMBER},
    {"or", OPERATION_OR, 1, ANY_NUMBER},
    {"not", OPERATION_NOT, 1, 1},
    {"eq", OPERATION_SAME, 2, ANY_NUMBER},
    {"neq", OPERATION_DIFFERENT, 2, ANY_NUMBER},
    {"str-cat", OPERATION_JOIN, 0, ANY_NUMBER},
    {"=", OPERATION_EQUAL, 2, ANY_NUMBER},
    {"<>", OPERATION_UNEQUAL, 2, 2},
    {"<", OPERATION_LESS, 2, ANY_NUMBER},
    {"<=", OPERATION_AT_MOST, 2, ANY_NUMBER},
    {">", OPERATION_GREATER, 2, ANY_NUMBER},
    {">=", OPERATION_AT_LEAST, 2, ANY_NUMBER},
    {"+", OPERATION_ADD, 2, ANY_NUMBER},
    {"-", OPERATION_SUBTRACT, 2, ANY_NUMBER},
    {"*", OPERATION_MULTIPLY, 2, ANY_NUMBER},
    {"/", OPERATION_DIVIDE, 2, ANY_NUMBER},
    {"div", OPERATION_QUOTIENT, 2, ANY_NUMBER},
    {"mod", OPERATION_REMAINDER, 2, 2},
};

struct parser {
    struct expression *expression;
    const struct interner *variables;
    char *rest;
    struct token token; /* the next to be taken */
    int depth;
    struct error *error;
};

static void advance(struct parser *parser)
{
    parser->token = token_next(&parser->rest);
}

static bool accept(struct parser *parser, enum token_type type, const char *spelling)
{
    if (parser->token.type != type || !text_is(parser->token.text, spelling))
        return false;
    advance(parser);
    return true;
}

static bool fail_expecting(struct parser *parser, const char *wanted)
{
    if (parser->token.type == TOKEN_UNENDED_STRING)
        return FAIL(parser->error, "a string has no closing quote");
    if (parser->token.type == TOKEN_END)
        return FAIL(parser->error, "expected %s, but the expression ends", wanted);
    return FAIL(parser->error, "expected %s, not `%.*s`", wanted, TEXT_ARGS(parser->token.text));
}

static bool expect(struct parser *parser, enum token_type type, const char *spelling)
{
    return accept(parser, type, spelling) ||
           fail_expecting(parser, label_printf("`%s`", spelling).text);
}

static bool parse_value(struct parser *parser);

static bool parse_if(struct parser *parser)
{
    return parse_value(parser) && expect(parser, TOKEN_WORD, "then") && parse_value(parser) &&
           (!accept(parser, TOKEN_WORD, "else") || parse_value(parser));
}

static bool parse_switch(struct parser *parser)
{
    if (!parse_value(parser))
        return false;
    while (accept(parser, TOKEN_OPEN, "(")) {
        if (accept(parser, TOKEN_WORD, "default"))
            return parse_value(parser) && expect(parser, TOKEN_CLOSE, ")");
        if (!expect(parser, TOKEN_WORD, "case") || !parse_value(parser) ||
            !expect(parser, TOKEN_WORD, "then") || !parse_value(parser) ||
            !expect(parser, TOKEN_CLOSE, ")"))
            return false;
    }
    return true;
}

static bool parse_arguments(struct parser *parser, const struct builtin *function)
{
    size_t count = 0;
    for (; parser->token.type != TOKEN_CLOSE && parser->token.type != TOKEN_END; count++)
        if (!parse_value(parser))
            return false;
    if (count < function->fewest_arguments || count > function->most_arguments)
        return FAIL(parser->error, "`%s` cannot take %s", function->name,
                    format_counted((int64_t)count, "argument").text);
    return true;
}

static struct builtin function_named(struct parser *parser, struct text name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (text_is(name, functions[i].name))
            return functions[i];
    error_set(&parser->expression->doubt, "the function `%.*s` is not supported", TEXT_ARGS(name));
    return (struct builtin){"", OPERATION_UNKNOWN, 0, ANY_NUMBER};
}

static bool parse_call(struct parser *parser, enum operation *operation)
{
    if (accept(parser, TOKEN_WORD, "if")) {
        *operation = OPERATION_IF;
        return parse_if(parser);
    }
    if (accept(parser, TOKEN_WORD, "switch")) {
        *operation = OPERATION_SWITCH;
        return parse_switch(parser);
    }
    if (parser->token.type != TOKEN_WORD)
        return fail_expecting(parser, "the name of a function");
    const struct builtin function = function_named(parser, parser->token.text);
    *operation = function.operation;
    advance(parser);
    return parse_arguments(parser, &function);
}

static struct operand constant_of(struct text word)
{
    if (text_is(word, "TRUE") || text_is(word, "FALSE"))
        return (struct operand){OPERAND_BOOLEAN, .integer = text_is(word, "TRUE")};
    if (text_is(word, "nil") || text_is(word, "sentinel"))
        return (struct operand){OPERAND_NONE};
    struct operand constant = operand_parse(word);
    if (operand_is_number(&constant))
        constant.text = NO_TEXT;
    return constant;
}

static bool parse_atom(struct parser *parser, struct expression_node *node)
{
    const struct token token = parser->token;
    if (token.type == TOKEN_VARIABLE) {
        const uint32_t number = interner_find(parser->variables, token.text);
        node->operation = number ? OPERATION_VARIABLE : OPERATION_UNKNOWN;
        node->variable = number - 1;
        if (!number)
            error_set(&parser->expression->doubt, "no pattern binds ?%.*s", TEXT_ARGS(token.text));
    } else if (token.type == TOKEN_STRING) {
        node->constant = text_operand(token.text);
    } else if (token.type == TOKEN_WORD) {
        node->constant = constant_of(token.text);
    } else {
        return fail_expecting(parser, "a value");
    }
    advance(parser);
    return true;
}

static bool parse_value(struct parser *parser)
{
    struct expression *expression = parser->expression;
    const size_t position = expression->nodes.count;
    struct expression_node node = {OPERATION_CONSTANT};
    ARRAY_PUSH(&expression->nodes, node);
    if (++parser->depth > MAX_NESTING)
        return FAIL(parser->error, "brackets nest deeper than the limit of %d", MAX_NESTING);
    const bool is_parsed = accept(parser, TOKEN_OPEN, "(") ? parse_call(parser, &node.operation) &&
                                                                 expect(parser, TOKEN_CLOSE, ")")
                                                           : parse_atom(parser, &node);
    parser->depth--;
    node.size = expression->nodes.count - position;
    expression->nodes.items[position] = node;
    return is_parsed;
}

bool expression_parse(struct expression *expression, const char *source,
                      const struct interner *variables, struct error *error)
{
    *expression = (struct expression){.source = xstrdup(source)};
    struct parser parser = {expression, variables, expression->source, .error = error};
    advance(&parser);
    return parse_value(&parser) &&
           (parser.token.type == TOKEN_END || fail_expecting(&parser, "the end"));
}

void expression_clear(struct expression *expression)
{
    free(expression->source);
    expression->source = NULL;
    ARRAY_CLEAR(&expression->nodes);
}
