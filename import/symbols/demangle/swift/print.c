/* The simplified form: no modules, no types of parameters or results, no `where` clauses. */
#include "import/common/scanner.h"
#include "import/symbols/demangle/schemes.h"
#include "import/symbols/demangle/swift/tree.h"

struct name_printer {
    struct buffer *out;
    int depth, steps;
    bool has_said_specialized;
    bool failed;
};

static void print(struct name_printer *printer, node_ref node);

static void put(struct name_printer *printer, const char *string)
{
    buffer_add_string(printer->out, string);
}

/* Every recursion begins with this, and if it succeeds ends with leave(). */
static bool enter(struct name_printer *printer)
{
    printer->failed |= printer->depth == MAX_DEMANGLE_DEPTH ||
                       ++printer->steps > MAX_DEMANGLE_STEPS ||
                       printer->out->length > MAX_DEMANGLED_BYTES;
    printer->depth += !printer->failed;
    return !printer->failed;
}

static void leave(struct name_printer *printer)
{
    printer->depth--;
}

static void print_parameters(struct name_printer *printer, node_ref function, node_ref labels)
{
    node_ref parameters = node_child(function, 0);
    node_ref elements = node_is(parameters, TUPLE) ? node_child(parameters, 0) : NULL;
    put(printer, "(");
    for (size_t i = 0; i < (elements ? elements->count : 1) && !printer->failed; i++) {
        node_ref label =
            labels ? node_child(labels, i) : node_child(node_child(elements, i), ELEMENT_LABEL);
        print(printer, label);
        put(printer, label ? ":" : "_:");
    }
    put(printer, ")");
}

static bool needs_parentheses(node_ref type)
{
    /* Of an existential, only a lone protocol or a lone word needs none. */
    if (node_is(type, EXISTENTIAL))
        return node_child(type, 0)->count > 1 || strchr(type->format, '&');
    return node_is(type, COMPOUND_TYPE | FUNCTION_TYPE);
}

/* `labels` are for %f. */
static void print_format(struct name_printer *printer, node_ref node, node_ref labels)
{
    node_ref first = node_child(node, 0);
    for (const char *c = node->format; *c; c++) {
        if (*c != '%') {
            buffer_add_char(printer->out, *c);
        } else if (is_digit(*++c)) {
            print(printer, node_child(node, (size_t)(*c - '0')));
        } else if (*c == 't') {
            buffer_add(printer->out, node->text);
        } else if (*c == 'p') {
            put(printer, needs_parentheses(first) ? "(" : "");
            print(printer, first);
            put(printer, needs_parentheses(first) ? ")" : "");
        } else if (*c == 'm') {
            put(printer, node_is(first, EXISTENTIAL) ? "Protocol" : "Type");
        } else if (*c == 'f') {
            print_parameters(printer, node, labels);
        } else if (*c == 's' && !printer->has_said_specialized) {
            put(printer, "specialized ");
            printer->has_said_specialized = true;
        }
    }
}

/* A function type follows a name or a signature directly, unless it begins with a convention. */
static bool needs_space_before(node_ref type)
{
    return !node_is(type, FUNCTION_TYPE | GENERIC_TYPE) || type->format[0] == '@';
}

static void print_labelled_type(struct name_printer *printer, node_ref type, node_ref labels)
{
    if (node_is(type, GENERIC_TYPE)) {
        print(printer, node_child(type, 1));
        type = node_child(type, 0);
        put(printer, needs_space_before(type) ? " " : "");
    }
    if (node_is(type, FUNCTION_TYPE))
        print_format(printer, type, labels);
    else
        print(printer, type);
}

static bool is_local(node_ref declaration)
{
    return node_is(node_child(declaration, PART_NAME), LOCAL_NAME);
}

/* Prints a name after the types around it, as in `Outer.Inner.name`. A context that would not read
 * well there, such as a function, is returned, to follow after " in ". */
static node_ref print_qualified_name(struct name_printer *printer, node_ref declaration)
{
    if (!enter(printer))
        return NULL;
    node_ref context = node_child(declaration, PART_CONTEXT);
    node_ref postponed = NULL;
    if (is_local(declaration) || (node_is(context, ANY_NOMINAL) && is_local(context)) ||
        node_is(context, FUNCTION | STORAGE | NAMELESS_ENTITY | SYMBOL)) {
        postponed = context;
    } else if (!node_is(context, MODULE)) {
        if (node_is(context, ANY_NOMINAL))
            postponed = print_qualified_name(printer, context);
        else
            print(printer, context);
        put(printer, ".");
    }
    print(printer, node_child(declaration, PART_NAME));
    leave(printer);
    return postponed;
}

static void print_declaration(struct name_printer *printer, node_ref declaration)
{
    const char *accessor = declaration->format;
    if (accessor[0] && is_local(declaration))
        buffer_printf(printer->out, "%s of ", accessor);
    node_ref postponed = print_qualified_name(printer, declaration);
    if (accessor[0] && !is_local(declaration))
        buffer_printf(printer->out, ".%s", accessor);

    node_ref type = node_child(declaration, PART_TYPE);
    if (node_is(node_without_signature(type), FUNCTION_TYPE)) {
        put(printer, is_local(declaration) || needs_space_before(type) ? " " : "");
        print_labelled_type(printer, type, node_child(declaration, PART_LABELS));
    }
    if (postponed) {
        put(printer, " in ");
        print(printer, postponed);
    }
}

static void print(struct name_printer *printer, node_ref node)
{
    if (!enter(printer))
        return;
    if (node_is(node, LIST)) {
        for (size_t i = 0; i < node->count && !printer->failed; i++) {
            put(printer, i ? node->format : "");
            print(printer, node->children[i]);
        }
    } else if (node_is(node, ANY_DECLARATION)) {
        print_declaration(printer, node);
    } else if (node_is(node, GENERIC_TYPE)) {
        print_labelled_type(printer, node, NULL);
    } else if (node) {
        print_format(printer, node, NULL);
    }
    leave(printer);
}

bool swift_print(node_ref root, struct buffer *out)
{
    struct name_printer printer = {.out = out};
    print(&printer, root);
    return !printer.failed;
}
