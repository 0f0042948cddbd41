/* The types that have a structure of their own: tuples, functions, existentials and boxes. */
#include "import/symbols/demangle/swift/parser.h"

static node_ref pop_element(struct swift_parser *parser)
{
    node_ref variadic = swift_pop_if(parser, VARIADIC);
    node_ref label = swift_pop_if(parser, IDENTIFIER);
    return NODE(parser, PHRASE, label ? "%1: %0%2" : "%0%2", swift_pop_type(parser), label,
                variadic);
}

node_ref swift_read_tuple(struct swift_parser *parser, const struct swift_rule *rule)
{
    (void)rule;
    return NODE(parser, TUPLE, "(%0)", swift_pop_list(parser, pop_element, ", "));
}

static node_ref pop_type_or_void(struct swift_parser *parser)
{
    if (swift_pop_if(parser, EMPTY_LIST))
        return NODE(parser, TUPLE, "()", swift_node(parser, LIST, "", NULL, 0));
    return swift_pop_type(parser);
}

node_ref swift_read_function_type(struct swift_parser *parser, const struct swift_rule *rule)
{
    /* Attributes are shown in the order that they are popped. */
    const size_t start = parser->items.count;
    for (node_ref attribute; (attribute = swift_pop_if(parser, FUNCTION_ATTRIBUTE));)
        ARRAY_PUSH(&parser->items, attribute);
    node_ref attributes = swift_list(parser, start, "");
    node_ref parameters = pop_type_or_void(parser);
    pop_type_or_void(parser); /* the result */
    return NODE(parser, FUNCTION_TYPE, rule->format, parameters, attributes);
}

static void skip_c_type(struct scanner *in)
{
    scan_take(in, scan_decimal(in));
}

node_ref swift_read_c_function_type(struct swift_parser *parser, const struct swift_rule *rule)
{
    skip_c_type(&parser->in);
    return swift_read_function_type(parser, rule);
}

/* The rule's format joins the protocols to what else there is, and is no use without them. */
node_ref swift_read_existential(struct swift_parser *parser, const struct swift_rule *rule)
{
    node_ref type = swift_read_regular(parser, rule);
    if (node_child(type, 0)->count)
        return type;
    const char *alone = type->count > 1 ? "%1" : strcmp(rule->spelling, "p") ? "AnyObject" : "Any";
    return swift_node(parser, EXISTENTIAL, alone, type->children, type->count);
}

/* A mutable field is spelt as an inout type. */
static node_ref pop_field(struct swift_parser *parser)
{
    node_ref type = swift_pop_type(parser);
    return node_is(type, COMPOUND_TYPE) && text_starts_with(text_of(type->format), "inout")
               ? NODE(parser, PHRASE, "var %0", node_child(type, 0))
               : NODE(parser, PHRASE, "let %0", type);
}

node_ref swift_read_box(struct swift_parser *parser, const struct swift_rule *rule)
{
    node_ref generics = swift_read_regular(parser, rule);
    return NODE(parser, SIMPLE_TYPE, rule->format, node_child(generics, 0), node_child(generics, 1),
                swift_pop_list(parser, pop_field, ", "));
}

/* ---- Function types as the compiler lowers them, which name the thunks ---- */

/* A table of these ends with an empty one. */
struct spelt_word {
    const char *spelling, *word;
};

/* In the order that they are spelt. At most one of each row applies. */
static const struct spelt_word lowered_attributes[][10] = {
    {{"P", ""}},
    {{"e", "@escaping "}},
    {{"A", "@isolated(any) "}, {"N", "@caller_isolated "}},
    {{"O", "@called(atMostOnce) "}},
    {{"d", "@differentiable "},
     {"l", "@differentiable(_linear) "},
     {"f", "@differentiable(_forward) "},
     {"r", "@differentiable(reverse) "}},
    {{"y", "@callee_unowned "},
     {"g", "@callee_guaranteed "},
     {"x", "@callee_owned "},
     {"t", "@convention(thin) "}},
    {{"B", "@convention(block) "},
     {"zB", "@convention(block) "},
     {"C", "@convention(c) "},
     {"zC", "@convention(c) "},
     {"M", "@convention(method) "},
     {"J", "@convention(objc_method) "},
     {"O", "@convention(objc_method) "},
     {"K", "@convention(closure) "},
     {"W", "@convention(witness_method) "}},
    {{"A", "@yield_once "}, {"I", "@yield_once_2 "}, {"G", "@yield_many "}},
    {{"h", "@Sendable "}},
    {{"H", "@async "}},
};

static const struct spelt_word parameter_conventions[] = {
    {"i", "@in "},
    {"c", "@in_constant "},
    {"l", "@inout "},
    {"b", "@inout_aliasable "},
    {"n", "@in_guaranteed "},
    {"X", "@in_cxx "},
    {"x", "@owned "},
    {"y", "@unowned "},
    {"g", "@guaranteed "},
    {"e", "@deallocating "},
    {"v", "@pack_owned "},
    {"p", "@pack_guaranteed "},
    {"m", "@pack_inout "},
    {0},
};

static const struct spelt_word result_conventions[] = {
    {"r", "@out "},
    {"o", "@owned "},
    {"d", "@unowned "},
    {"u", "@unowned_inner_pointer "},
    {"a", "@autoreleased "},
    {"k", "@pack_out "},
    {"l", "@guaranteed_address "},
    {"g", "@guaranteed "},
    {"m", "@inout "},
    {0},
};

static const struct spelt_word value_flags[] = {
    {"w", "@noDerivative "}, {"T", "sending "}, {"I", ""}, {"L", ""}, {0},
};

/* Adds the word that comes next, if any, to the list being built. */
static bool accept_word(struct swift_parser *parser, const struct spelt_word *table)
{
    for (; table->spelling; table++) {
        if (!scan_accept(&parser->in, table->spelling))
            continue;
        if (table->spelling[0] == 'z')
            skip_c_type(&parser->in);
        node_ref word = swift_phrase(parser, table->word);
        ARRAY_PUSH(&parser->items, word);
        return true;
    }
    return false;
}

/* Adds the words for each value that is spelt as `mark` and a convention. */
static void scan_conventions(struct swift_parser *parser, const char *mark, const char *format,
                             const struct spelt_word *conventions)
{
    while (scan_accept(&parser->in, mark)) {
        const size_t start = parser->items.count;
        if (!accept_word(parser, conventions))
            return;
        while (accept_word(parser, value_flags))
            continue;
        node_ref words = NODE(parser, PHRASE, format, swift_list(parser, start, ""));
        ARRAY_PUSH(&parser->items, words);
    }
}

/* Gives a type to each of the conventions from `start` on. */
static node_ref pop_values(struct swift_parser *parser, size_t start)
{
    for (size_t i = parser->items.count; i-- > start;)
        parser->items.items[i] =
            NODE(parser, PHRASE, "%0%1", parser->items.items[i], swift_pop_type(parser));
    return swift_list(parser, start, ", ");
}

static node_ref pop_substitutions(struct swift_parser *parser)
{
    node_ref types = node_child(swift_pop_generic_arguments(parser), 0);
    if (!types)
        return swift_fail(parser);
    return NODE(parser, PHRASE, " for <%0>",
                swift_node(parser, LIST, "", types->children, types->count));
}

node_ref swift_read_lowered_function(struct swift_parser *parser, const struct swift_rule *rule)
{
    (void)rule;
    struct scanner *in = &parser->in;
    node_ref pattern_types = scan_accept(in, "s") ? pop_substitutions(parser) : NULL;
    node_ref pattern = pattern_types
                           ? NODE(parser, PHRASE, "@substituted %0 ", swift_pop(parser, SIGNATURE))
                           : NULL;
    node_ref call_types = scan_accept(in, "I") ? pop_substitutions(parser) : NULL;
    node_ref signature = swift_pop_if(parser, SIGNATURE);

    const size_t start = parser->items.count;
    for (size_t i = 0; i < COUNT_OF(lowered_attributes); i++)
        accept_word(parser, lowered_attributes[i]);
    node_ref attributes =
        NODE(parser, PHRASE, signature ? "%0%1 " : "%0", swift_list(parser, start, ""), signature);
    node_ref sending = scan_accept(in, "T") ? swift_phrase(parser, "sending ") : NULL;

    scan_conventions(parser, "", "%0", parameter_conventions);
    const size_t results_start = parser->items.count;
    scan_conventions(parser, "", "%0", result_conventions);
    scan_conventions(parser, "Y", "@yields %0", parameter_conventions);
    scan_conventions(parser, "z", "@error %0", result_conventions);
    scan_expect(in, "_");
    node_ref results = pop_values(parser, results_start);
    return NODE(parser, COMPOUND_TYPE, "%0%1(%2) -> %3(%4)%5%6", attributes, pattern,
                pop_values(parser, start), sending, results, pattern_types, call_types);
}
