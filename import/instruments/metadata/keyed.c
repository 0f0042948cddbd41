#include "import/instruments/metadata/keyed.h"

bool keyed_init(struct keyed *archive, struct text bytes, struct error *error)
{
    *archive = (struct keyed){.root = plist_parse(bytes, error)};
    plist_list_items(plist_member(archive->root, "$objects"), &archive->objects);
    if (archive->objects.count)
        return true;
    keyed_clear(archive);
    return FAIL(error, "it is not a keyed archive");
}

void keyed_clear(struct keyed *archive)
{
    plist_free(archive->root);
    archive->root = NULL;
    ARRAY_CLEAR(&archive->objects);
}

static plist_t follow(const struct keyed *archive, plist_t node)
{
    if (plist_get_node_type(node) != PLIST_UID)
        return node;
    uint64_t index = 0;
    plist_get_uid_val(node, &index);
    return index ? node_at(&archive->objects, index) : NULL;
}

static plist_t field(const struct keyed *archive, plist_t object, const char *name)
{
    return follow(archive, plist_member(follow(archive, object), name));
}

plist_t keyed_top(const struct keyed *archive, const char *name)
{
    return field(archive, plist_member(archive->root, "$top"), name);
}

plist_t keyed_get(const struct keyed *archive, plist_t object, const char *name)
{
    if (!field(archive, object, "NS.keys"))
        return field(archive, object, name);
    struct keyed_pairs pairs = {0};
    plist_t value = NULL;
    keyed_list_pairs(archive, object, &pairs);
    ARRAY_EACH (const struct keyed_pair, pair, &pairs)
        if (text_is(keyed_text(archive, pair->key), name))
            value = pair->value;
    ARRAY_CLEAR(&pairs);
    return value;
}

plist_t keyed_get_numbered(const struct keyed *archive, plist_t dictionary, uint64_t key)
{
    struct keyed_pairs pairs = {0};
    plist_t value = NULL;
    keyed_list_pairs(archive, dictionary, &pairs);
    ARRAY_EACH (const struct keyed_pair, pair, &pairs)
        if (keyed_number(archive, pair->key, ~key) == key)
            value = pair->value;
    ARRAY_CLEAR(&pairs);
    return value;
}

struct text keyed_text(const struct keyed *archive, plist_t object)
{
    static const char *const wrappers[] = {"NS.string", "NS.data", "NS.uuidbytes"};
    struct text text = plist_text(follow(archive, object));
    for (size_t i = 0; !text.data && i < COUNT_OF(wrappers); i++)
        text = plist_text(field(archive, object, wrappers[i]));
    return text;
}

uint64_t keyed_number(const struct keyed *archive, plist_t object, uint64_t otherwise)
{
    uint64_t number;
    return plist_number(follow(archive, object), &number) ? number : otherwise;
}

static void list_followed(const struct keyed *archive, plist_t array, struct plist_nodes *into)
{
    into->count = 0;
    plist_list_items(array, into);
    ARRAY_EACH (plist_t, item, into)
        *item = follow(archive, *item);
}

void keyed_list_items(const struct keyed *archive, plist_t array, struct plist_nodes *into)
{
    list_followed(archive, field(archive, array, "NS.objects"), into);
}

void keyed_list_positional(const struct keyed *archive, plist_t object, struct plist_nodes *into)
{
    into->count = 0;
    object = follow(archive, object);
    if (plist_get_node_type(object) != PLIST_DICT)
        return;
    ARRAY_RESIZE(into, plist_dict_get_size(object));
    plist_dict_iter iterator = NULL;
    plist_dict_new_iter(object, &iterator);
    for (plist_t value = object; iterator && value;) {
        char *name = NULL;
        uint64_t position;
        plist_dict_next_item(object, iterator, &name, &value);
        if (name && name[0] == '$' && text_to_uint(text_of(name + 1), &position) &&
            position < into->count)
            into->items[position] = follow(archive, value);
        free(name);
    }
    free(iterator);
}

void keyed_list_pairs(const struct keyed *archive, plist_t dictionary, struct keyed_pairs *into)
{
    struct plist_nodes keys = {0}, values = {0};
    into->count = 0;
    plist_t key_array = field(archive, dictionary, "NS.keys");
    if (key_array) {
        list_followed(archive, key_array, &keys);
        keyed_list_items(archive, dictionary, &values);
        for (size_t i = 0; i < keys.count; i++)
            ARRAY_PUSH(into, (struct keyed_pair){keys.items[i], node_at(&values, i)});
    } else {
        /* $0 is the count, and keys and values follow in turn. */
        keyed_list_positional(archive, dictionary, &values);
        for (size_t i = 1; i + 1 < values.count && values.items[i]; i += 2)
            ARRAY_PUSH(into, (struct keyed_pair){values.items[i], values.items[i + 1]});
    }
    ARRAY_CLEAR(&keys);
    ARRAY_CLEAR(&values);
}
