/* Generic parameters, signatures and their requirements, and types with arguments. */
#include "core/base/units.h"
#include "import/symbols/demangle/schemes.h"
#include "import/symbols/demangle/swift/parser.h"

#include <inttypes.h>

/* The source's names are not kept. They become A, B ... at depth 0, then A1, B1 ... */
node_ref swift_generic_parameter(struct swift_parser *parser, int64_t depth, int64_t index)
{
    char letters[16] = {0};
    for (size_t i = 0; i == 0 || index; index /= 26)
        letters[i++] = (char)('A' + index % 26);
    return swift_leaf(parser, SIMPLE_TYPE,
                      text_of(depth ? label_printf("%s%" PRId64, letters, depth).text : letters));
}

node_ref swift_scan_generic_parameter(struct swift_parser *parser)
{
    struct scanner *in = &parser->in;
    if (scan_accept(in, "s"))
        return swift_leaf(parser, SIMPLE_TYPE, TEXT("Self"));
    if (scan_accept(in, "z"))
        return swift_generic_parameter(parser, 0, 0);
    const int64_t depth = scan_accept(in, "d") ? swift_scan_index(in) + 1 : 0;
    return swift_generic_parameter(parser, depth, swift_scan_index(in) + (depth == 0));
}

/* ---- Signatures ---- */

/* A marker's only job is to put `each` or `let` before one parameter. */
static node_ref declared_parameter(node_ref parameter, node_ref constraints)
{
    for (size_t i = 0; i < constraints->count; i++) {
        node_ref marker = constraints->children[i];
        if (node_is(marker, PARAMETER_MARKER) &&
            text_equal(node_child(marker, marker->count - 1)->text, parameter->text))
            return marker;
    }
    return parameter;
}

static void add_level(struct swift_parser *parser, int64_t depth, int64_t count,
                      node_ref constraints)
{
    const size_t start = parser->items.count;
    for (int64_t i = 0; i < count && !parser->in.failed; i++) {
        node_ref parameter = swift_generic_parameter(parser, depth, i);
        ARRAY_PUSH(&parser->items, declared_parameter(parameter, constraints));
    }
    node_ref level = swift_list(parser, start, ", ");
    ARRAY_PUSH(&parser->items, level);
}

/* Shown without its requirements, so one that adds no parameter is `<>`. */
node_ref swift_read_signature(struct swift_parser *parser, const struct swift_rule *rule)
{
    struct scanner *in = &parser->in;
    node_ref constraints = swift_pop_run(parser, REQUIREMENT | PARAMETER_MARKER, "");
    const size_t start = parser->items.count;
    if (strcmp(rule->spelling, "l") == 0)
        add_level(parser, 0, 1, constraints);
    else
        for (int64_t depth = 0; !in->failed && !scan_accept(in, "l"); depth++)
            add_level(parser, depth, scan_accept(in, "z") ? 0 : swift_scan_index(in) + 1,
                      constraints);
    return NODE(parser, SIGNATURE, "<%0>", swift_list(parser, start, "><"));
}

static node_ref scan_layout(struct swift_parser *parser)
{
    const char layout = scan_next(&parser->in);
    const int sizes = is_one_of(layout, "EM") ? 2 : is_one_of(layout, "emS");
    for (int i = 0; i < sizes; i++)
        swift_scan_index(&parser->in);
    return swift_phrase(parser, layout == 'C' ? "AnyObject" : "_Layout");
}

/* The rule's two operands are the constraint and the subject. Besides the usual letters, the
 * constraint can be `l` for a layout or `~` for a suppressed protocol, and the subject `g` for a
 * generic parameter. An associated type is that of the parameter which follows. */
node_ref swift_read_requirement(struct swift_parser *parser, const struct swift_rule *rule)
{
    const char constraint_letter = rule->operands[0], subject_letter = rule->operands[1];
    node_ref constraint = NULL;
    if (constraint_letter == '~')
        constraint =
            swift_phrase(parser, swift_scan_index(&parser->in) ? "~Escapable" : "~Copyable");

    node_ref subject =
        subject_letter == 't' ? swift_pop_type(parser) : swift_scan_generic_parameter(parser);
    if (is_one_of(subject_letter, "aA"))
        subject = swift_remember(parser, NODE(parser, SIMPLE_TYPE, "%0.%1", subject,
                                              swift_pop_operand(parser, subject_letter)));
    if (!constraint)
        constraint = constraint_letter == 'l' ? scan_layout(parser)
                                              : swift_pop_operand(parser, constraint_letter);
    return NODE(parser, REQUIREMENT, rule->format, subject, constraint);
}

/* ---- Types with arguments ---- */

node_ref swift_pop_generic_arguments(struct swift_parser *parser)
{
    swift_pop_run(parser, RETROACTIVE_CONFORMANCE, "");
    const size_t start = parser->items.count;
    do {
        node_ref level = swift_pop_run(parser, ANY_TYPE, ", ");
        ARRAY_PUSH(&parser->items, level);
    } while (swift_pop_if(parser, LIST_MARKER));
    swift_pop(parser, EMPTY_LIST);
    return swift_reversed_list(parser, start, "");
}

static bool is_standard_type(node_ref type, const char *name)
{
    node_ref module = node_child(type, PART_CONTEXT);
    return node_is(module, MODULE) && text_is(node_child(module, 0)->text, "Swift") &&
           text_is(node_child(type, PART_NAME)->text, name);
}

static node_ref with_arguments(struct swift_parser *parser, node_ref type, node_ref arguments)
{
    const char *sugar = NULL;
    if (arguments->count == 1 && is_standard_type(type, "Optional"))
        sugar = "%p?";
    else if (arguments->count == 1 && is_standard_type(type, "Array"))
        sugar = "[%0]";
    else if (arguments->count == 2 && is_standard_type(type, "Dictionary"))
        sugar = "[%0 : %1]";
    return sugar ? swift_node(parser, SIMPLE_TYPE, sugar, arguments->children, arguments->count)
                 : NODE(parser, SIMPLE_TYPE, "%0<%1>", type, arguments);
}

/* Hands the first `level_count` levels to a declaration and to those around it, from the inside. */
static node_ref bind(struct swift_parser *parser, node_ref entity, node_ref levels,
                     size_t level_count, int depth)
{
    if (!node_is(entity, ANY_ENTITY | EXTENSION) || depth > MAX_DEMANGLE_DEPTH)
        return swift_fail(parser);
    const bool has_level =
        node_is(entity, ANY_NOMINAL | FUNCTION) || (node_is(entity, STORAGE) && entity->format[0]);
    node_ref arguments = has_level ? levels->children[--level_count] : NULL;
    if (level_count) {
        node_ref context = bind(parser, node_child(entity, 0), levels, level_count, depth + 1);
        entity = NODE(parser, entity->kind, entity->format, context, node_child(entity, 1),
                      node_child(entity, 2), node_child(entity, 3), node_child(entity, 4));
    }
    return node_is(entity, ANY_NOMINAL) && node_child(arguments, 0)
               ? with_arguments(parser, entity, arguments)
               : entity;
}

node_ref swift_read_bound_type(struct swift_parser *parser, const struct swift_rule *rule)
{
    (void)rule;
    node_ref levels = swift_pop_generic_arguments(parser);
    return swift_remember(parser,
                          bind(parser, swift_pop(parser, ANY_NOMINAL), levels, levels->count, 0));
}
