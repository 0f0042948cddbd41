/* Functions, initializers, variables and subscripts. */
#include "import/symbols/demangle/swift/parser.h"

/* Labels come before the function's type, and only the type tells how many there are. */
static node_ref pop_labels(struct swift_parser *parser, node_ref type)
{
    node_ref function = node_without_signature(type);
    if (!parser->has_label_lists || swift_pop_if(parser, EMPTY_LIST) ||
        !node_is(function, FUNCTION_TYPE))
        return NULL;
    node_ref parameters = node_child(function, 0);
    const size_t start = parser->items.count;
    for (size_t left = node_is(parameters, TUPLE) ? node_child(parameters, 0)->count : 1;
         left && !parser->in.failed; left--) {
        node_ref label = swift_pop(parser, IDENTIFIER | LIST_MARKER);
        ARRAY_PUSH(&parser->items, label);
    }
    return swift_reversed_list(parser, start, "");
}

static node_ref pop_named_function(struct swift_parser *parser, node_ref type, node_ref signature)
{
    node_ref labels = pop_labels(parser, type);
    node_ref name = swift_pop(parser, ANY_NAME);
    if (signature)
        type = NODE(parser, GENERIC_TYPE, "", type, signature);
    return NODE(parser, FUNCTION, "", swift_pop_context(parser), name, type, labels);
}

node_ref swift_read_function(struct swift_parser *parser, const struct swift_rule *rule)
{
    node_ref signature = swift_pop_if(parser, SIGNATURE);
    return pop_named_function(parser, swift_read_function_type(parser, rule), signature);
}

node_ref swift_read_macro(struct swift_parser *parser, const struct swift_rule *rule)
{
    (void)rule;
    node_ref signature = swift_pop_if(parser, SIGNATURE);
    return pop_named_function(parser, swift_pop_type(parser), signature);
}

/* A class has two of each: the rule's format names the one that also handles its memory. */
static node_ref pop_special_member(struct swift_parser *parser, const struct swift_rule *rule,
                                   const char *plain_name, node_ref type, node_ref labels)
{
    node_ref context = swift_pop_context(parser);
    node_ref name = swift_phrase(parser, node_is(context, CLASS) ? rule->format : plain_name);
    return NODE(parser, FUNCTION, "", context, name, type, labels);
}

node_ref swift_read_initializer(struct swift_parser *parser, const struct swift_rule *rule)
{
    swift_pop_if(parser, FILE_DISCRIMINATOR);
    node_ref type = swift_pop_type(parser);
    return pop_special_member(parser, rule, "init", type, pop_labels(parser, type));
}

node_ref swift_read_deinitializer(struct swift_parser *parser, const struct swift_rule *rule)
{
    return pop_special_member(parser, rule, "deinit", NULL, NULL);
}

/* Empty for the storage itself. */
static const char *scan_accessor(struct scanner *in)
{
    static const struct {
        const char *spelling, *name;
    } accessors[] = {
        {"g", "getter"},
        {"G", "getter"},
        {"s", "setter"},
        {"r", "read"},
        {"M", "modify"},
        {"y", "read2"},
        {"x", "modify2"},
        {"b", "borrow"},
        {"z", "mutate"},
        {"w", "willset"},
        {"W", "didset"},
        {"i", "init"},
        {"m", "materializeForSet"},
        {"au", "unsafeMutableAddressor"},
        {"aO", "owningMutableAddressor"},
        {"ao", "nativeOwningMutableAddressor"},
        {"ap", "nativePinningMutableAddressor"},
        {"lu", "unsafeAddressor"},
        {"lO", "owningAddressor"},
        {"lo", "nativeOwningAddressor"},
        {"lp", "nativePinningAddressor"},
    };
    for (size_t i = 0; i < COUNT_OF(accessors); i++)
        if (scan_accept(in, accessors[i].spelling))
            return accessors[i].name;
    scan_expect(in, "p");
    return "";
}

node_ref swift_read_variable(struct swift_parser *parser, const struct swift_rule *rule)
{
    (void)rule;
    pop_labels(parser, swift_pop_type(parser));
    node_ref name = swift_pop(parser, ANY_NAME);
    node_ref context = swift_pop_context(parser);
    return NODE(parser, STORAGE, scan_accessor(&parser->in), context, name);
}

node_ref swift_read_subscript(struct swift_parser *parser, const struct swift_rule *rule)
{
    swift_pop_if(parser, FILE_DISCRIMINATOR);
    node_ref type = swift_pop_type(parser);
    node_ref labels = pop_labels(parser, type);
    node_ref context = swift_pop_context(parser);
    node_ref name = swift_phrase(parser, rule->format);
    const char *accessor = scan_accessor(&parser->in);
    return accessor[0] ? NODE(parser, STORAGE, accessor, context, name)
                       : NODE(parser, STORAGE, "", context, name, type, labels);
}
