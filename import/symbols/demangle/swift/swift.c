/* Runs a Swift name's operators, and prints the one node that they leave. */
#include "import/symbols/demangle/schemes.h"
#include "import/symbols/demangle/swift/parser.h"

static void run_operator(struct swift_parser *parser)
{
    if (is_digit(scan_peek(&parser->in))) {
        swift_push(parser, swift_read_identifier(parser));
        return;
    }
    const struct swift_rule *rule = swift_accept_rule(&parser->in);
    if (rule)
        swift_push(parser, (rule->read ? rule->read : swift_read_regular)(parser, rule));
    else
        swift_fail(parser);
}

bool demangle_swift(struct text name, struct buffer *out)
{
    struct swift_parser parser = {.in = {name}};
    struct scanner *in = &parser.in;
    parser.has_label_lists = !scan_accept(in, "T0");
    if (parser.has_label_lists && !scan_accept(in, "$s") && !scan_accept(in, "$S"))
        scan_expect(in, "$e");

    /* What follows a dot was added by LLVM. */
    while (in->rest.length && scan_peek(in) != '.')
        run_operator(&parser);
    node_ref root = swift_pop(&parser, ANY_GLOBAL);
    const bool is_read = !in->failed && !parser.stack.count && swift_print(root, out);
    swift_parser_clear(&parser);
    return is_read;
}
