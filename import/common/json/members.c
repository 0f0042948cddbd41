#include "import/common/json/members.h"

#include "core/base/hash.h"

#define NOT_WANTED (-1)
#define RECENT_PER_KEY 1024

struct recent_value {
    struct json_object *value;
    uint8_t length;
    char text[183];
};

/* A value gets its slot the second time that it is seen, so that those that never repeat touch
 * nothing but the small table of hashes. */
struct recent_values {
    struct json_object *number; /* set anew for each plain one */
    bool has_slots_in_use;
    uint32_t hashes[RECENT_PER_KEY];
    struct recent_value slots[RECENT_PER_KEY];
};

/* A value that json-c is to parse. */
struct miss {
    struct text text;
    int position;
    struct recent_value *slot; /* or NULL */
};

struct misses {
    struct miss items[MAX_JSON_DIVIDERS / 2];
    size_t count;
};

static inline struct text between(const char *object, size_t before, size_t after)
{
    const char *start = object + before + 1, *end = object + after;
    while (start < end && json_is_space(*start))
        start++;
    while (start < end && json_is_space(end[-1]))
        end--;
    return (struct text){start, (size_t)(end - start)};
}

/* Keys are too short for memcmp() to pay. */
static int position_of(const struct text *keys, struct text key)
{
    for (int i = 0; keys[i].data; i++) {
        if (keys[i].length != key.length)
            continue;
        size_t same = 0;
        while (same < key.length && keys[i].data[same] == key.data[same])
            same++;
        if (same == key.length)
            return i;
    }
    return NOT_WANTED;
}

/* Digits alone need no parser, and most events have nothing else that is new. */
static struct json_object *plain_number(struct recent_values *recent, struct text text)
{
    uint64_t number;
    if (text.data[0] == '"' || !text_to_uint(text, &number) || number > INT64_MAX)
        return NULL;
    if (!recent->number)
        recent->number = json_object_new_int64(0);
    json_object_set_int64(recent->number, (int64_t)number);
    return recent->number;
}

static void look_up(struct json_members *members, int position, struct text text,
                    struct misses *misses)
{
    struct recent_values *recent = &members->recent[position];
    if ((members->values_by_key[position] = plain_number(recent, text)))
        return;
    const uint32_t hash = (uint32_t)hash_text(text), index = hash % RECENT_PER_KEY;
    struct recent_value *slot = recent->hashes[index] == hash ? &recent->slots[index] : NULL;
    recent->hashes[index] = hash;
    recent->has_slots_in_use |= slot != NULL;
    if (slot && text_equal(text, (struct text){slot->text, slot->length}))
        members->values_by_key[position] = slot->value;
    else
        misses->items[misses->count++] = (struct miss){text, position, slot};
}

static void remember(const struct miss *miss, struct json_object *value)
{
    struct recent_value *slot = miss->slot;
    if (!slot || miss->text.length > sizeof slot->text)
        return;
    json_object_put(slot->value);
    slot->value = json_object_get(value);
    slot->length = (uint8_t)miss->text.length;
    memcpy(slot->text, miss->text.data, miss->text.length);
}

/* False if the object is in any way unusual. */
static bool look_up_all(struct json_members *members, const struct text *keys, const char *object,
                        const struct json_extent *extent, struct misses *misses)
{
    const uint32_t *dividers = extent->dividers;
    const int divider_count = extent->divider_count;
    if (extent->has_escaped_key || divider_count >= MAX_JSON_DIVIDERS || divider_count % 2 == 0)
        return false;
    for (int i = 0; i < divider_count; i += 2) {
        const size_t comma = i ? dividers[i - 1] : 0, colon = dividers[i];
        const struct text key = between(object, comma, colon);
        const struct text value =
            between(object, colon, i + 1 < divider_count ? dividers[i + 1] : extent->length - 1);
        if (object[comma] == ':' || object[colon] != ':' || key.length < 2 || key.data[0] != '"' ||
            key.data[key.length - 1] != '"' || !value.length)
            return false;
        const int position = position_of(keys, (struct text){key.data + 1, key.length - 2});
        if (position != NOT_WANTED)
            look_up(members, position, value, misses);
    }
    return true;
}

static struct json_object *parse_misses(struct json_members *members, struct json_tokener *tokener,
                                        const struct misses *misses)
{
    if (!misses->count) {
        json_tokener_reset(tokener);
        return NULL;
    }
    struct buffer *text = &members->values;
    buffer_truncate(text, 0);
    buffer_add_char(text, '[');
    for (size_t i = 0; i < misses->count; i++) {
        buffer_add(text, i ? TEXT(",") : TEXT(""));
        buffer_add(text, misses->items[i].text);
    }
    buffer_add_char(text, ']');
    struct json_object *values = json_parse(tokener, buffer_text(text));
    for (size_t i = 0; values && i < misses->count; i++) {
        struct json_object *value = json_element(values, i);
        members->values_by_key[misses->items[i].position] = value;
        remember(&misses->items[i], value);
    }
    return values;
}

struct json_object *json_members_parse(struct json_members *members, struct json_tokener *tokener,
                                       const struct text *keys, const char *object,
                                       const struct json_extent *extent)
{
    struct misses misses;
    misses.count = 0;
    if (!members->recent)
        members->recent = xcalloc(MAX_WANTED_KEYS, sizeof *members->recent);
    memset((void *)members->values_by_key, 0, sizeof members->values_by_key);
    members->is_empty = !extent->divider_count;
    if (look_up_all(members, keys, object, extent, &misses))
        return parse_misses(members, tokener, &misses);
    struct json_object *whole = json_parse(tokener, (struct text){object, extent->length});
    for (size_t i = 0; keys[i].data; i++)
        members->values_by_key[i] = json_member(whole, keys[i].data);
    return whole;
}

void json_members_clear(struct json_members *members)
{
    for (size_t key = 0; members->recent && key < MAX_WANTED_KEYS; key++) {
        json_object_put(members->recent[key].number);
        for (size_t i = 0; members->recent[key].has_slots_in_use && i < RECENT_PER_KEY; i++)
            json_object_put(members->recent[key].slots[i].value);
    }
    free(members->recent);
    buffer_clear(&members->values);
    *members = (struct json_members){0};
}
