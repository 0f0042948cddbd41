/* Swift's mangling, after docs/ABI/Mangling.rst in the Swift project.
 *
 * A name is a program for a stack machine: each operator pops its operands and pushes one node.
 * Most operators are regular, and are a row of a table in rules.c. The rest have a function.
 *
 * Failure is that of the scanner, and sticks. After it, any function here may return NULL, and all
 * accept NULL, so only loops need to check. */
#ifndef IMPORT_SYMBOLS_DEMANGLE_SWIFT_PARSER_H
#define IMPORT_SYMBOLS_DEMANGLE_SWIFT_PARSER_H

#include "core/base/alloc.h"
#include "import/common/scanner.h"
#include "import/symbols/demangle/swift/tree.h"

#define MAX_SWIFT_WORDS 26

typedef ARRAY(node_ref) node_array;

struct swift_parser {
    struct scanner in;
    node_array stack;
    node_array substitutions;
    node_array items; /* of the lists being built, innermost last */
    struct text words[MAX_SWIFT_WORDS];
    size_t word_count;
    bool has_label_lists; /* Swift 4.0 kept labels in the type of the parameters */
    ARRAY(struct swift_node *) allocated;
    size_t spent_bytes;
};

struct swift_rule;

/* Called once the rule's spelling has been read. Returns the node to push. */
typedef node_ref swift_reader(struct swift_parser *parser, const struct swift_rule *rule);

/* The node's children are its operands and then its arguments, each given by a letter.
 *
 * Operands, which come before the operator:
 *   t type             p protocol        P protocol list      T type list
 *   i identifier       d declared name   F file discriminator, if any
 *   m module           c context         e entity             g any global
 *   s signature        S signature, if any                    * any types in a row
 *   a associated type  A path of those   b generic arguments  v variables' names
 *   C protocol conformance               k conformance path   K list of those
 *   r conformance reference              R requirement list
 *
 * Arguments, which follow it:
 *   0 index            1 index, counted from one              - index, less one
 *   g generic parameter                  z the first generic parameter, taking no characters
 *   w word, up to `_`  s index subsets   q `q`, if any        o index, if any
 *   r `r` for read-only, if any */
struct swift_rule {
    const char *spelling;
    const char *operands;
    enum swift_kind kind;
    const char *format;
    const char *arguments; /* or NULL */
    swift_reader *read;    /* or NULL for swift_read_regular() */
};

/* rules.c: takes the operator that comes next. NULL if there is none. */
const struct swift_rule *swift_accept_rule(struct scanner *in);

/* ---- stack.c ---- */

node_ref swift_node(struct swift_parser *parser, enum swift_kind kind, const char *format,
                    const node_ref *children, size_t count);

#define NODE(parser, kind, format, ...)                               \
    swift_node(parser, kind, format, (const node_ref[]){__VA_ARGS__}, \
               sizeof((const node_ref[]){__VA_ARGS__}) / sizeof(node_ref))

/* Keeps a copy of the text. */
node_ref swift_leaf(struct swift_parser *parser, enum swift_kind kind, struct text text);

node_ref swift_phrase(struct swift_parser *parser, const char *constant);
node_ref swift_number(struct swift_parser *parser, int64_t number);
node_ref swift_fail(struct swift_parser *parser);

void swift_push(struct swift_parser *parser, node_ref node);

/* If the top node is of another kind, the first gives NULL and the second fails. */
node_ref swift_pop_if(struct swift_parser *parser, unsigned kinds);
node_ref swift_pop(struct swift_parser *parser, unsigned kinds);

/* Makes the node one that a later substitution can name. */
node_ref swift_remember(struct swift_parser *parser, node_ref node);

/* To build a list, note `items.count`, add to `items`, and end with one of these. The second is
 * for items that were popped, and so came last first. */
node_ref swift_list(struct swift_parser *parser, size_t start, const char *separator);
node_ref swift_reversed_list(struct swift_parser *parser, size_t start, const char *separator);

typedef node_ref swift_popper(struct swift_parser *parser);

/* `y`, or `item _ item item ...`. */
node_ref swift_pop_list(struct swift_parser *parser, swift_popper *pop_item, const char *separator);

/* As many nodes of these kinds as are on top. */
node_ref swift_pop_run(struct swift_parser *parser, unsigned kinds, const char *separator);

/* `_` is 0, `0_` is 1, and so on. */
int64_t swift_scan_index(struct scanner *in);

void swift_parser_clear(struct swift_parser *parser);

/* ---- operands.c ---- */

swift_reader swift_read_regular, swift_read_remembered, swift_read_specialization;
swift_popper swift_pop_type, swift_pop_context, swift_pop_protocol;
node_ref swift_pop_operand(struct swift_parser *parser, char letter);

/* ---- names.c ---- */

node_ref swift_read_identifier(struct swift_parser *parser);
swift_reader swift_read_operator_name, swift_read_substitution, swift_read_standard_type,
    swift_read_known_module;

/* ---- entities.c ---- */

swift_reader swift_read_function, swift_read_initializer, swift_read_deinitializer,
    swift_read_variable, swift_read_subscript, swift_read_macro;

/* ---- types.c ---- */

swift_reader swift_read_tuple, swift_read_function_type, swift_read_c_function_type,
    swift_read_existential, swift_read_lowered_function, swift_read_box;

/* ---- generics.c ---- */

swift_reader swift_read_bound_type, swift_read_signature, swift_read_requirement;
node_ref swift_generic_parameter(struct swift_parser *parser, int64_t depth, int64_t index);
node_ref swift_scan_generic_parameter(struct swift_parser *parser);

/* A list of lists of types: one for each level of nesting, outermost first. */
swift_popper swift_pop_generic_arguments;

#endif
