/* libplist copies a shared object at each mention and recurses without limit, so 130 crafted bytes
 * can take gigabytes. The size and depth that a list would have are measured here first.
 *
 * A binary list ends with 32 bytes: the width of offsets at 6 and of references at 7, then the
 * object count, the root and the position of the offset table, as big-endian u64. */
#include "import/instruments/metadata/plist.h"

#include "core/base/arith.h"
#include "core/base/bytes.h"

#define MAX_PLIST_DEPTH 64

/* Expanded size as a multiple of the file's, where real lists reach about 25. */
#define MAX_EXPANSION 200
#define EXPANSION_ALLOWANCE_BYTES (16 << 20)
#define MAX_EXPANDED_BYTES (UINT64_C(2) << 30)
#define NODE_COST_BYTES 100

#define TRAILER_BYTES 32

/* The high half of an object's first byte. */
enum object_type {
    TYPE_DATA = 4,
    TYPE_ASCII,
    TYPE_UTF16,
    TYPE_UTF8,
    TYPE_ARRAY = 10,
    TYPE_SET = 12,
    TYPE_DICTIONARY,
};

struct plist_survey {
    struct text file;
    size_t offset_width, reference_width;
    uint64_t object_count, offset_table;
    uint64_t budget_bytes;
    struct error *error;
};

/* libplist aborts when it is asked for a key that holds a NUL. */
static bool is_safe_key(struct bytes characters, size_t width, uint64_t count)
{
    for (; count; count--)
        if (!bytes_be(&characters, width))
            return false;
    return true;
}

static bool measure_object(struct plist_survey *measure, uint64_t index, int depth, bool is_key)
{
    if (depth > MAX_PLIST_DEPTH)
        return FAIL(measure->error, "it nests deeper than the limit of %d", MAX_PLIST_DEPTH);
    if (index >= measure->object_count)
        return false;
    struct bytes slot =
        bytes_at(measure->file, measure->offset_table + index * measure->offset_width);
    struct bytes object = bytes_at(measure->file, bytes_be(&slot, measure->offset_width));
    const uint8_t marker = bytes_u8(&object);
    const unsigned type = marker >> 4;
    const bool is_container = type == TYPE_ARRAY || type == TYPE_SET || type == TYPE_DICTIONARY;
    uint64_t count = is_container || (type >= TYPE_DATA && type <= TYPE_UTF8) ? marker & 15U : 0;
    if (count == 15)
        count = bytes_be(&object, (size_t)1 << (bytes_u8(&object) & 3));
    if (slot.failed || object.failed || count > object.left)
        return false;
    if (NODE_COST_BYTES + count > measure->budget_bytes)
        return FAIL(measure->error, "it expands past the limit of %d times its size, or of %d GiB",
                    MAX_EXPANSION, (int)(MAX_EXPANDED_BYTES >> 30));
    measure->budget_bytes -= NODE_COST_BYTES + count;

    if (is_key)
        return (type == TYPE_ASCII || type == TYPE_UTF16) &&
               is_safe_key(object, type == TYPE_UTF16 ? 2 : 1, count);
    const uint64_t key_count = type == TYPE_DICTIONARY ? count : 0;
    for (uint64_t i = 0; is_container && i < key_count + count; i++)
        if (!measure_object(measure, bytes_be(&object, measure->reference_width), depth + 1,
                            i < key_count))
            return false;
    return !object.failed;
}

static bool is_safe_binary(struct text file, struct error *error)
{
    if (file.length < TRAILER_BYTES)
        return false;
    struct bytes trailer = bytes_at(file, file.length - TRAILER_BYTES + 6);
    struct plist_survey measure = {.file = file, .error = error};
    measure.offset_width = bytes_u8(&trailer);
    measure.reference_width = bytes_u8(&trailer);
    measure.object_count = bytes_be(&trailer, 8);
    const uint64_t root = bytes_be(&trailer, 8);
    measure.offset_table = bytes_be(&trailer, 8);
    measure.budget_bytes =
        MIN((uint64_t)file.length * MAX_EXPANSION + EXPANSION_ALLOWANCE_BYTES, MAX_EXPANDED_BYTES);
    return measure.object_count <= file.length && measure.offset_table <= file.length &&
           measure_object(&measure, root, 0, false);
}

/* Counts containers instead of following their nesting: the XML lists of a bundle have just one. */
static bool is_safe_xml(struct text file, struct error *error)
{
    int containers = 0;
    for (const char *tag; file.length && (tag = memchr(file.data, '<', file.length));) {
        file = text_skip(file, (size_t)(tag - file.data) + 1);
        containers += text_starts_with(file, "array") || text_starts_with(file, "dict");
        if (containers > MAX_PLIST_DEPTH * MAX_PLIST_DEPTH)
            return FAIL(error, "it has more than the limit of %d XML containers", containers - 1);
    }
    return true;
}

plist_t plist_parse(struct text bytes, struct error *error)
{
    plist_t root = NULL;
    const bool is_binary = text_starts_with(bytes, "bplist00");
    if (is_binary && is_safe_binary(bytes, error))
        plist_from_bin(bytes.data, (uint32_t)bytes.length, &root);
    else if (!is_binary && is_safe_xml(bytes, error))
        plist_from_xml(bytes.data, (uint32_t)bytes.length, &root);
    if (!root)
        error_set(error, "it is not a sound property list");
    return root;
}

struct text plist_text(plist_t node)
{
    uint64_t length = 0;
    const char *data = NULL;
    if (plist_get_node_type(node) == PLIST_STRING)
        data = plist_get_string_ptr(node, &length);
    else if (plist_get_node_type(node) == PLIST_DATA)
        data = (const char *)plist_get_data_ptr(node, &length);
    return (struct text){data, data ? (size_t)length : 0};
}

bool plist_number(plist_t node, uint64_t *number)
{
    if (plist_get_node_type(node) == PLIST_UINT) {
        plist_get_uint_val(node, number);
        return true;
    }
    double real = -1;
    if (plist_get_node_type(node) == PLIST_REAL)
        plist_get_real_val(node, &real);
    if (!(real >= 0 && real < 0x1p63))
        return false;
    *number = (uint64_t)real;
    return true;
}

plist_t plist_member(plist_t dictionary, const char *key)
{
    return plist_get_node_type(dictionary) == PLIST_DICT ? plist_dict_get_item(dictionary, key)
                                                         : NULL;
}

void plist_list_items(plist_t array, struct plist_nodes *into)
{
    if (plist_get_node_type(array) != PLIST_ARRAY)
        return;
    plist_array_iter iterator = NULL;
    plist_array_new_iter(array, &iterator);
    for (plist_t item = array; iterator && item;) {
        plist_array_next_item(array, iterator, &item);
        if (item)
            ARRAY_PUSH(into, item);
    }
    free(iterator);
}
