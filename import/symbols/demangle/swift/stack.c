/* The machine's memory: nodes, the stack and lists. */
#include "core/base/units.h"
#include "import/symbols/demangle/swift/parser.h"

#include <inttypes.h>

/* Repeat counts and reused words let a few bytes ask for a great deal. */
#define MAX_SPENT_BYTES (1 << 20)

static void spend(struct swift_parser *parser, size_t bytes)
{
    parser->spent_bytes += bytes;
    if (parser->spent_bytes > MAX_SPENT_BYTES)
        scan_fail(&parser->in);
}

static struct swift_node *allocate(struct swift_parser *parser, size_t extra_bytes)
{
    struct swift_node *node = xcalloc(1, sizeof *node + extra_bytes);
    ARRAY_PUSH(&parser->allocated, node);
    spend(parser, sizeof *node + extra_bytes);
    return node;
}

node_ref swift_node(struct swift_parser *parser, enum swift_kind kind, const char *format,
                    const node_ref *children, size_t count)
{
    struct swift_node *node = allocate(parser, count * sizeof *children);
    *node = (struct swift_node){.kind = kind, .format = format, .count = count};
    for (size_t i = 0; i < count; i++)
        node->children[i] = children[i];
    return node;
}

node_ref swift_leaf(struct swift_parser *parser, enum swift_kind kind, struct text text)
{
    struct swift_node *node = allocate(parser, text.length);
    const char *copy = memcpy(node + 1, text.data, text.length);
    *node = (struct swift_node){.kind = kind, .format = "%t", .text = {copy, text.length}};
    return node;
}

node_ref swift_phrase(struct swift_parser *parser, const char *constant)
{
    return swift_node(parser, PHRASE, constant, NULL, 0);
}

node_ref swift_number(struct swift_parser *parser, int64_t number)
{
    return swift_leaf(parser, PHRASE, text_of(label_printf("%" PRId64, number).text));
}

node_ref swift_fail(struct swift_parser *parser)
{
    scan_fail(&parser->in);
    return NULL;
}

void swift_push(struct swift_parser *parser, node_ref node)
{
    spend(parser, sizeof node);
    ARRAY_PUSH(&parser->stack, node);
}

node_ref swift_pop_if(struct swift_parser *parser, unsigned kinds)
{
    node_array *stack = &parser->stack;
    return stack->count && node_is(stack->items[stack->count - 1], kinds)
               ? stack->items[--stack->count]
               : NULL;
}

node_ref swift_pop(struct swift_parser *parser, unsigned kinds)
{
    node_ref node = swift_pop_if(parser, kinds);
    return node ? node : swift_fail(parser);
}

node_ref swift_remember(struct swift_parser *parser, node_ref node)
{
    ARRAY_PUSH(&parser->substitutions, node);
    return node;
}

node_ref swift_list(struct swift_parser *parser, size_t start, const char *separator)
{
    const size_t count = parser->items.count - start;
    parser->items.count = start;
    return swift_node(parser, LIST, separator, count ? parser->items.items + start : NULL, count);
}

node_ref swift_reversed_list(struct swift_parser *parser, size_t start, const char *separator)
{
    node_ref *items = parser->items.items;
    for (size_t low = start, high = parser->items.count; low + 1 < high; low++, high--) {
        node_ref swapped = items[low];
        items[low] = items[high - 1];
        items[high - 1] = swapped;
    }
    return swift_list(parser, start, separator);
}

node_ref swift_pop_list(struct swift_parser *parser, swift_popper *pop_item, const char *separator)
{
    const size_t start = parser->items.count;
    for (bool is_done = swift_pop_if(parser, EMPTY_LIST); !is_done && !parser->in.failed;) {
        is_done = swift_pop_if(parser, LIST_MARKER);
        node_ref item = pop_item(parser);
        ARRAY_PUSH(&parser->items, item);
    }
    return swift_reversed_list(parser, start, separator);
}

node_ref swift_pop_run(struct swift_parser *parser, unsigned kinds, const char *separator)
{
    const size_t start = parser->items.count;
    for (node_ref item; (item = swift_pop_if(parser, kinds));)
        ARRAY_PUSH(&parser->items, item);
    return swift_reversed_list(parser, start, separator);
}

int64_t swift_scan_index(struct scanner *in)
{
    const int64_t index = is_digit(scan_peek(in)) ? (int64_t)scan_decimal(in) + 1 : 0;
    scan_expect(in, "_");
    return index;
}

void swift_parser_clear(struct swift_parser *parser)
{
    ARRAY_EACH (struct swift_node *, node, &parser->allocated)
        free(*node);
    ARRAY_CLEAR(&parser->allocated);
    ARRAY_CLEAR(&parser->stack);
    ARRAY_CLEAR(&parser->substitutions);
    ARRAY_CLEAR(&parser->items);
}
