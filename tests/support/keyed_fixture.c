#include "tests/support/keyed_fixture.h"

#include "core/base/units.h"

#include <stdlib.h>

void keyed_fixture_init(struct keyed_fixture *archive)
{
    archive->objects = plist_new_array();
    plist_array_append_item(archive->objects, plist_new_string("$null"));
}

static plist_t add(struct keyed_fixture *archive, plist_t object)
{
    plist_array_append_item(archive->objects, object);
    return plist_new_uid(plist_array_get_size(archive->objects) - 1);
}

static plist_t dictionary_of(const void *const *names_and_values)
{
    plist_t dictionary = plist_new_dict();
    for (; *names_and_values; names_and_values += 2)
        plist_dict_set_item(dictionary, names_and_values[0], (plist_t)names_and_values[1]);
    return dictionary;
}

plist_t keyed_fixture_object(struct keyed_fixture *archive, const void *const *names_and_values)
{
    return add(archive, dictionary_of(names_and_values));
}

plist_t keyed_fixture_positional(struct keyed_fixture *archive, const plist_t *values)
{
    plist_t object = plist_new_dict();
    for (int i = 0; values[i]; i++)
        plist_dict_set_item(object, label_printf("$%d", i).text, values[i]);
    return add(archive, object);
}

static plist_t list_of(const plist_t *values, size_t first, size_t stride)
{
    plist_t list = plist_new_array();
    for (size_t i = 0; values[i]; i++)
        if (i % stride == first)
            plist_array_append_item(list, values[i]);
    return list;
}

plist_t keyed_fixture_array(struct keyed_fixture *archive, const plist_t *values)
{
    return KEYED_OBJECT(archive, "NS.objects", list_of(values, 0, 1));
}

plist_t keyed_fixture_dictionary(struct keyed_fixture *archive, const plist_t *keys_and_values)
{
    return KEYED_OBJECT(archive, "NS.keys", list_of(keys_and_values, 0, 2), "NS.objects",
                        list_of(keys_and_values, 1, 2));
}

void keyed_fixture_finish(struct keyed_fixture *archive, const void *const *top, struct buffer *out)
{
    plist_t root = dictionary_of(
        (const void *const[]){"$objects", archive->objects, "$top", dictionary_of(top), NULL});
    char *bytes = NULL;
    uint32_t length = 0;
    plist_to_bin(root, &bytes, &length);
    buffer_truncate(out, 0);
    buffer_add(out, (struct text){bytes, length});
    free(bytes);
    plist_free(root);
}
