/* What the letters of a rule mean. They are listed in parser.h. */
#include "import/symbols/demangle/swift/parser.h"

#include <assert.h>

#define MAX_RULE_PARTS 6

node_ref swift_pop_type(struct swift_parser *parser)
{
    return swift_pop(parser, ANY_TYPE);
}

/* Only its place tells that an identifier is a module. The simplified form shows none. */
static node_ref pop_module(struct swift_parser *parser)
{
    node_ref module = swift_pop(parser, MODULE | IDENTIFIER);
    return node_is(module, MODULE) ? module : NODE(parser, MODULE, "", module);
}

node_ref swift_pop_context(struct swift_parser *parser)
{
    node_ref context = swift_pop_if(parser, ANY_ENTITY | EXTENSION | SIMPLE_TYPE | SYMBOL);
    return context ? context : pop_module(parser);
}

node_ref swift_pop_protocol(struct swift_parser *parser)
{
    node_ref protocol = swift_pop_if(parser, NOMINAL);
    if (protocol)
        return protocol;
    node_ref name = swift_pop(parser, ANY_NAME);
    return NODE(parser, NOMINAL, "", swift_pop_context(parser), name);
}

static node_ref pop_associated_type(struct swift_parser *parser)
{
    node_ref protocol = swift_pop_if(parser, NOMINAL);
    return NODE(parser, PHRASE, protocol ? "%1.%0" : "%0", swift_pop(parser, IDENTIFIER), protocol);
}

/* A protocol's requirement on Self has that parameter in place of a path. */
static node_ref pop_associated_path(struct swift_parser *parser)
{
    node_ref parameter = swift_pop_if(parser, SIMPLE_TYPE);
    return parameter ? parameter : swift_pop_list(parser, pop_associated_type, ".");
}

/* Shown as the conforming type alone. */
static node_ref pop_protocol_conformance(struct swift_parser *parser)
{
    node_ref signature = swift_pop_if(parser, SIGNATURE);
    pop_module(parser);
    swift_pop_protocol(parser);
    node_ref type = swift_pop_type(parser);
    return signature ? NODE(parser, GENERIC_TYPE, "", type, signature) : type;
}

static node_ref pop_conformance_reference(struct swift_parser *parser)
{
    node_ref reference = swift_pop_if(parser, CONFORMANCE_REFERENCE);
    if (reference)
        return reference;
    pop_module(parser);
    return swift_pop_protocol(parser);
}

static node_ref pop_conformance_path(struct swift_parser *parser)
{
    return swift_pop(parser, CONFORMANCE);
}

static node_ref pop_requirement(struct swift_parser *parser)
{
    return swift_pop(parser, REQUIREMENT);
}

static node_ref pop_variable_names(struct swift_parser *parser)
{
    const size_t start = parser->items.count;
    while (swift_pop_if(parser, LIST_MARKER)) {
        node_ref name = swift_pop(parser, ANY_NAME);
        ARRAY_PUSH(&parser->items, name);
    }
    node_ref names = swift_reversed_list(parser, start, ", ");
    return names->count == 1 ? names : NODE(parser, PHRASE, "(%0)", names);
}

node_ref swift_pop_operand(struct swift_parser *parser, char letter)
{
    switch (letter) {
    case 't':
        return swift_pop_type(parser);
    case 'p':
        return swift_pop_protocol(parser);
    case 'P':
        return swift_pop_list(parser, swift_pop_protocol, " & ");
    case 'T':
        return swift_pop_list(parser, swift_pop_type, ", ");
    case 'i':
        return swift_pop(parser, IDENTIFIER);
    case 'd':
        return swift_pop(parser, ANY_NAME);
    case 'F':
        return swift_pop_if(parser, FILE_DISCRIMINATOR);
    case 'm':
        return pop_module(parser);
    case 'c':
        return swift_pop_context(parser);
    case 'e':
        return swift_pop(parser, ANY_ENTITY | SIMPLE_TYPE | SYMBOL);
    case 'g':
        return swift_pop(parser, ANY_GLOBAL);
    case 's':
        return swift_pop(parser, SIGNATURE);
    case 'S':
        return swift_pop_if(parser, SIGNATURE);
    case '*':
        return swift_pop_run(parser, ANY_TYPE, "");
    case 'a':
        return pop_associated_type(parser);
    case 'A':
        return pop_associated_path(parser);
    case 'b':
        return swift_pop_generic_arguments(parser);
    case 'v':
        return pop_variable_names(parser);
    case 'C':
        return pop_protocol_conformance(parser);
    case 'k':
        return pop_conformance_path(parser);
    case 'K':
        return swift_pop_list(parser, pop_conformance_path, ", ");
    case 'r':
        return pop_conformance_reference(parser);
    default:
        assert(letter == 'R');
        return swift_pop_list(parser, pop_requirement, ", ");
    }
}

/* Which parameters and results a derivative is for, as in `SUpSr`. */
static void skip_index_subsets(struct scanner *in)
{
    while (scan_span(in, "SU").length)
        if (!is_one_of(scan_next(in), "prP"))
            scan_fail(in);
}

static node_ref scan_argument(struct swift_parser *parser, char letter)
{
    struct scanner *in = &parser->in;
    switch (letter) {
    case '0':
        return swift_number(parser, swift_scan_index(in));
    case '1':
        return swift_number(parser, swift_scan_index(in) + 1);
    case '-':
        return swift_number(parser, swift_scan_index(in) - 1);
    case 'g':
        return swift_scan_generic_parameter(parser);
    case 'z':
        return swift_generic_parameter(parser, 0, 0);
    case 'w': {
        node_ref word = swift_leaf(parser, PHRASE, scan_span(in, LOWER_CASE));
        scan_expect(in, "_");
        return word;
    }
    case 's':
        skip_index_subsets(in);
        return NULL;
    case 'r':
        return swift_phrase(parser, scan_accept(in, "r") ? "read-only object" : "variable");
    case 'q':
        return scan_accept(in, "q") ? swift_phrase(parser, ", serialized") : NULL;
    default:
        assert(letter == 'o');
        if (is_one_of(scan_peek(in), "_" DIGITS))
            swift_scan_index(in);
        return NULL;
    }
}

node_ref swift_read_regular(struct swift_parser *parser, const struct swift_rule *rule)
{
    node_ref parts[MAX_RULE_PARTS];
    size_t count = strlen(rule->operands);
    assert(count + text_of(rule->arguments).length <= MAX_RULE_PARTS);
    for (size_t i = count; i--;)
        parts[i] = swift_pop_operand(parser, rule->operands[i]);
    for (const char *letter = rule->arguments; letter && *letter; letter++)
        parts[count++] = scan_argument(parser, *letter);
    return swift_node(parser, rule->kind, rule->format, parts, count);
}

node_ref swift_read_remembered(struct swift_parser *parser, const struct swift_rule *rule)
{
    return swift_remember(parser, swift_read_regular(parser, rule));
}

/* The simplified form does not say how a function was specialized. So all that describes it is
 * dropped, which is everything on the stack above the function. */
node_ref swift_read_specialization(struct swift_parser *parser, const struct swift_rule *rule)
{
    struct scanner *in = &parser->in;
    if (strcmp(rule->spelling, "Tt") == 0) {
        scan_span(in, "t" DIGITS); /* the arguments that were removed */
        if (!is_one_of(scan_next(in), "gGB"))
            scan_fail(in);
    }
    scan_span(in, "mqar");
    if (!is_digit(scan_next(in)))
        scan_fail(in); /* the optimizer's pass */

    if (strcmp(rule->spelling, "Tf") == 0) {
        /* What became of each parameter, and then of the result. */
        while (scan_next(in) != '_' && !in->failed)
            continue;
        if (is_one_of(scan_next(in), "edgo"))
            scan_span(in, "DGOX");
    }
    if (parser->stack.count > 1)
        parser->stack.count = 1;
    return NODE(parser, SYMBOL, "%s%0", swift_pop(parser, ANY_GLOBAL));
}
