/* Numbers, texts, messages, threads and processes.
 *
 * Values come from an element's text, since `fmt` is rounded and follows the Mac's locale. Only
 * the names of threads and processes, the kinds of core, and the words of some codes, are nowhere
 * else. */
#include "core/base/arith.h"
#include "import/instruments/tables/mapping.h"
#include "import/instruments/xctrace/elements.h"

#include <inttypes.h>

static const struct item null_item = {ITEM_VALUE, CELL_NULL};

static struct item text_item(struct elements *elements, struct text text, owner_id owner)
{
    text.length = MIN(text.length, MAX_TEXT_BYTES + 1); /* one more, so that the writer tells */
    return (struct item){ITEM_VALUE, CELL_TEXT, items_keep(&elements->items, text, owner)};
}

static struct item number_item(struct elements *elements, const struct row_element *element)
{
    const enum cell_type type = element->tag.type;
    const bool is_real = type == CELL_REAL || type == CELL_PERCENT;
    struct cell cell = {0};
    const struct text text = text_trim(element->text);
    if (!is_real && text_to_uint(text, &cell.number))
        return integer_item(element->tag, cell.number);
    if (!text.length)
        return null_item;
    if (type >= CELL_TIME && type <= CELL_EVENTS)
        return (struct item){ITEM_UNDEFINED}; /* a time or a weight cannot be guessed at */
    if (parse_decimal(text, &cell.real))
        return (struct item){ITEM_VALUE, is_real ? type : CELL_REAL, cell.number};
    return text_item(elements, element->text, 0);
}

/* "CPU 3 (P Core)", or before that "CPU 3 (Performance)". */
static struct item core_item(struct elements *elements, const struct row_element *element)
{
    const struct item core = number_item(elements, element);
    const struct text label = element->label;
    const enum cpu_kind kind =
        text_ends_with(label, "(P Core)") || text_ends_with(label, "(Performance)")
            ? CPU_PERFORMANCE
        : text_ends_with(label, "(E Core)") || text_ends_with(label, "(Efficiency)")
            ? CPU_EFFICIENCY
            : CPU_KIND_UNKNOWN;
    if (kind && core.type == CELL_CORE && core.number <= MAX_CPU_NUMBER)
        writer_set_cpu_kind(elements->writer, (int32_t)core.number, kind);
    return core;
}

static owner_id first_thread(const struct row_element *element)
{
    return (owner_id)element_child(element, ITEM_VALUE, CELL_THREAD).number;
}

static struct item message_item(struct elements *elements, const struct row_element *element)
{
    struct buffer *message = &elements->joined;
    buffer_truncate(message, 0);
    owner_id thread = 0;
    for (size_t i = 0; i < element->child_count && message->length <= MAX_TEXT_BYTES; i++) {
        struct cell piece;
        items_to_cell(&elements->items, element->children[i], &elements->piece, &piece);
        const uint32_t label = piece.type == CELL_THREAD || piece.type == CELL_PROCESS
                                   ? map_get(&elements->label_of_owner, piece.owner)
                                   : 0;
        if (label)
            buffer_add(message, interner_key(&elements->owner_labels, label));
        else
            cell_render(&piece, elements->writer, message);
        if (!thread && piece.type != CELL_PROCESS)
            thread = piece.owner;
    }
    return text_item(elements, buffer_text(message), thread);
}

static struct item owner_item(struct elements *elements, const struct row_element *element,
                              owner_id owner, struct text name)
{
    if (!owner)
        return null_item;
    writer_name_owner(elements->writer, owner, text_trim(name), NAME_PREFERRED);
    if (element->label.length)
        map_put(&elements->label_of_owner, owner,
                interner_add(&elements->owner_labels, element->label, NULL));
    return (struct item){ITEM_VALUE, element->tag.type, owner};
}

/* "demo (501)" */
static struct item process_item(struct elements *elements, const struct row_element *element)
{
    const struct item pid = element_child(element, ITEM_PID, CELL_INTEGER);
    if (!pid.role || pid.number >= UINT32_MAX)
        return null_item;
    const struct label suffix = label_printf("(%" PRIu64 ")", pid.number);
    struct text name = element->label;
    if (text_ends_with(name, suffix.text))
        name.length -= strlen(suffix.text);
    return owner_item(elements, element, writer_process(elements->writer, (int64_t)pid.number),
                      name);
}

/* "Main Thread  0x1001 (demo, pid: 501)", or from Xcode 26.4 on "Main Thread (0x1001) (demo, ...".
 */
static struct text thread_name(struct text label, uint64_t tid)
{
    const struct label hex = label_printf("0x%" PRIx64, tid);
    for (size_t length = label.length; length-- > 0;)
        if (text_starts_with(text_skip(label, length), hex.text))
            return (struct text){label.data, length - (length && label.data[length - 1] == '(')};
    return label;
}

static struct item thread_item(struct elements *elements, const struct row_element *element)
{
    const struct item tid = element_child(element, ITEM_TID, CELL_INTEGER);
    if (!tid.role || (int64_t)tid.number == NO_TID)
        return null_item;
    const owner_id process = (owner_id)element_child(element, ITEM_VALUE, CELL_PROCESS).number;
    const owner_id thread =
        writer_thread(elements->writer, writer_pid(elements->writer, process), (int64_t)tid.number);
    return owner_item(elements, element, thread, thread_name(element->label, tid.number));
}

static struct item thread_name_item(struct elements *elements, const struct row_element *element)
{
    const struct item name = element_child(element, ITEM_VALUE, CELL_TEXT);
    return text_item(elements, name.role ? text_of_item(elements, name) : element->label,
                     first_thread(element));
}

static bool is_list_of_numbers(struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] != ' ' && (text.data[i] < '0' || text.data[i] > '9'))
            return false;
    return true;
}

static struct item leaf_item(struct elements *elements, const struct row_element *element)
{
    const enum shape shape = element->tag.shape;
    if (shape == SHAPE_NUMBER)
        return (element->tag.type == CELL_CORE ? core_item : number_item)(elements, element);
    double number;
    if (shape == SHAPE_UNKNOWN && parse_decimal(text_trim(element->text), &number)) {
        writer_report(
            elements->writer, SEVERITY_NOTE, "type-unknown", 1,
            "values of types that are not known show the number that is stored; the first is "
            "the <%.*s> that Instruments shows as \"%.*s\"",
            TEXT_ARGS(elements->xml->name), TEXT_ARGS(element->label));
        return number_item(elements, element);
    }
    const bool is_code = shape == SHAPE_UNKNOWN && is_list_of_numbers(element->text);
    const bool needs_label =
        shape == SHAPE_WORD || is_code ? element->label.length : !element->text.length;
    return text_item(elements, needs_label ? element->label : element->text, 0);
}

struct item value_item(struct elements *elements, const struct row_element *element)
{
    const enum shape shape = element->tag.shape;
    if (shape == SHAPE_NULL)
        return null_item;
    if (shape == SHAPE_PROCESS)
        return process_item(elements, element);
    if (shape == SHAPE_THREAD)
        return thread_item(elements, element);
    if (!element->child_count)
        return leaf_item(elements, element);
    if (shape == SHAPE_THREAD_NAME)
        return thread_name_item(elements, element);
    if (shape == SHAPE_MESSAGE || !element->label.length)
        return message_item(elements, element);
    return text_item(elements, text_trim(element->label), 0);
}
