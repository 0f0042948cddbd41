/* Each function takes the position to read from, and returns that after what it has read, or NULL
 * if the text is damaged or ends too soon. */
#include "import/common/json/parser.h"

#include "core/base/arith.h"
#include "core/base/scan.h"
#include "core/base/utf8.h"

#include <strings.h>

#define PREFETCH_NODES 64

static const char *skip_comment(const char *at, const char *end)
{
    if (end - at >= 2 && at[1] == '/')
        return scan_find(at, end, "\n");
    if (end - at >= 2 && at[1] == '*')
        for (at += 2; end - at >= 2; at++)
            if (at[0] == '*' && at[1] == '/')
                return at + 2;
    return NULL;
}

static const char *skip_filler(const char *at, const char *end)
{
    while (at && at < end && (json_is_space(*at) || *at == '/'))
        at = *at == '/' ? skip_comment(at, end) : at + 1;
    return at == end ? NULL : at;
}

/* To a character that can be read. Most text is compact, so that is most often the next. */
static inline const char *skip_spaces(const char *at, const char *end)
{
    return at && at<end && * at> ' ' && *at != '/' ? at : skip_filler(at, end);
}

/* ---- Strings ---- */

/* The UTF-16 unit of the \uXXXX that the text begins with, or -1. */
static int32_t unit_at(const char *at, const char *end)
{
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    const char digits[] = {at[2], at[3], at[4], at[5], '\0'};
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (int32_t)strtol(digits, NULL, 16) : -1;
}

/* The character that a backslash and this letter stand for, or 0. */
static char escaped(char letter)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *found = strchr(letters, letter);
    return (char)(found ? meanings[found - letters] : '\0');
}

static const char *add_units(struct buffer *out, const char *at, const char *end)
{
    const int32_t first = unit_at(at, end), second = unit_at(at + 6, end);
    const bool is_pair = first >= 0xD800 && first < 0xDC00 && second >= 0xDC00 && second < 0xE000;
    if (is_pair)
        utf8_add(out, (uint32_t)(0x10000 + ((first - 0xD800) << 10) + second - 0xDC00));
    else
        utf8_add(out, first >= 0xD800 && first < 0xE000 ? UTF8_REPLACEMENT : (uint32_t)first);
    return at + (is_pair ? 12 : 6);
}

/* In a raw string, only quotes and backslashes are escaped. */
static void add_unescaped(struct buffer *out, const char *at, const char *end, bool is_raw)
{
    for (const char *stop; (stop = scan_find(at, end, "\\")) < end;) {
        buffer_add(out, text_between(at, stop));
        at = stop + 2;
        if (is_raw && stop[1] != '"' && stop[1] != '\\')
            buffer_add(out, (struct text){stop, 2});
        else if (stop[1] == 'u')
            at = add_units(out, stop, end);
        else
            buffer_add_char(out, escaped(stop[1]));
    }
    buffer_add(out, text_between(at, end));
}

/* One lone backslash shows that the string is raw, so the \n of "a\nn\x.py" is no newline. */
static const char *read_unusual_string(struct json_parser *parser, const char *at, const char *end,
                                       struct json *node)
{
    const char quote = *at++, *const start = at;
    bool is_raw = false;
    for (; (at = scan_find(at, end, "\"'\\\n")) < end && *at != quote && *at != '\n'; at++) {
        if (*at == '\\' && end - at >= 2 && at[1] != '\n') {
            is_raw |= !escaped(at[1]) && unit_at(at, end) < 0;
            at++;
        }
    }
    if (at == end || *at != quote)
        return NULL;

    struct buffer *out = &parser->unescaped;
    const char *text = out->data + out->length;
    add_unescaped(out, start, at, is_raw);
    *node = (struct json){{text}, (uint32_t)(out->data + out->length - text), JSON_STRING};
    parser->is_repaired |= is_raw;
    return at + 1;
}

static inline const char *read_string(struct json_parser *parser, const char *at, const char *end,
                                      struct json *node)
{
    const char *const stop = scan_find(at + 1, end, "\"\\\n");
    if (stop == end || *stop != '"')
        return read_unusual_string(parser, at, end, node);
    *node = (struct json){{at + 1}, (uint32_t)(stop - at - 1), JSON_STRING};
    return stop + 1;
}

/* ---- Numbers and words ---- */

static const char *read_word(const char *at, const char *end, struct json *node, bool *is_repaired)
{
    static const struct word {
        const char *written, *meant;
        enum json_type type;
        bool is_of_c;
    } words[] = {
        {"null", "null", JSON_NULL},           {"true", "true", JSON_BOOLEAN},
        {"false", "false", JSON_BOOLEAN},      {"nan", "NaN", JSON_REAL},
        {"infinity", "Infinity", JSON_REAL},   {"-infinity", "-Infinity", JSON_REAL},
        {"inf", "Infinity", JSON_REAL, true},  {"-inf", "-Infinity", JSON_REAL, true},
        {"-nan(ind)", "NaN", JSON_REAL, true}, {"-nan", "NaN", JSON_REAL, true},
    };
    for (const struct word *word = words; word < words + COUNT_OF(words); word++) {
        const size_t length = strlen(word->written);
        if ((size_t)(end - at) >= length && strncasecmp(at, word->written, length) == 0) {
            *node =
                (struct json){{word->meant}, (uint32_t)strlen(word->meant), (uint8_t)word->type};
            *is_repaired |= word->is_of_c;
            return at + length;
        }
    }
    return NULL;
}

static inline const char *skip_digits(const char *at, const char *end)
{
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

static inline __attribute__((always_inline)) const char *
read_bare(const char *at, const char *end, struct json *node, bool *is_repaired)
{
    const char *const start = at, *const digits = at + (*at == '-');
    const char *const whole_end = at = skip_digits(digits, end);
    if (at == digits)
        return read_word(start, end, node, is_repaired);
    if (at < end && *at == '.')
        at = skip_digits(at + 1, end);
    if (at < end && (*at == 'e' || *at == 'E')) {
        const char *const exponent = at + 1 + (end - at >= 2 && (at[1] == '+' || at[1] == '-'));
        if ((at = skip_digits(exponent, end)) == exponent)
            return NULL;
    }
    *node =
        (struct json){{start}, (uint32_t)(at - start), at == whole_end ? JSON_INTEGER : JSON_REAL};
    return at;
}

/* ---- Containers ---- */

/* From the end of an item, to the next or to the closing bracket. */
static inline const char *skip_comma(const char *at, const char *end, char closer)
{
    if (!(at = skip_spaces(at, end)) || *at == closer)
        return at;
    return *at == ',' ? skip_spaces(at + 1, end) : NULL;
}

/* NULL too for an array that is sound but not flat. */
static const char *read_flat_array(struct json_parser *parser, const char *at, const char *end,
                                   struct json *node)
{
    const char *const first = at = skip_spaces(at + 1, end);
    while (at && *at != ']') {
        if (*at == '{' || *at == '[' || *at == '"')
            return NULL;
        at = skip_comma(read_bare(at, end, node, &parser->is_repaired), end, ']');
    }
    if (!at)
        return NULL;
    *node = (struct json){{first}, (uint32_t)(at + 1 - first), JSON_ARRAY, .is_flat = true};
    return at + 1;
}

bool json_take_element(struct json *array, struct json *element)
{
    *element = NO_JSON;
    if (array->type != JSON_ARRAY || (array->is_flat ? *array->text == ']' : !array->length))
        return false;
    if (array->is_flat) {
        const char *const end = array->text + array->length;
        array->text = skip_comma(read_bare(array->text, end, element, &(bool){0}), end, ']');
        array->length = (uint32_t)(end - array->text);
    } else {
        json_view(json_take_node(array), element);
    }
    return true;
}

static inline struct text key_at(const struct json *node)
{
    return (struct text){node->text, node->length};
}

static inline uint32_t nodes_of_member(const struct json *key)
{
    return 2 + json_inner_count(key + 1);
}

/* One of 64, by which most objects are seen to repeat no key. Chrome's keys each have their own. */
static inline uint64_t bit_of_key(const struct json *key)
{
    const uint8_t *text = (const uint8_t *)key->text;
    const size_t length = key->length;
    return UINT64_C(1) << (length ? (length * 3 + text[0] * (size_t)5 + text[length - 1]) % 64 : 0);
}

static void hide_replaced_members(struct json_parser *parser, struct json *object)
{
    size_t slot_count = 8;
    for (uint32_t i = 1, count = 1; i < object->length; i += nodes_of_member(object + i), count++)
        slot_count *= count * 4 > slot_count ? 2 : 1;
    uint32_t *slots = ARRAY_RESERVE(&parser->key_slots, slot_count);
    memset(slots, 0, slot_count * sizeof *slots);
    for (uint32_t i = 1; i < object->length; i += nodes_of_member(object + i)) {
        size_t slot = hash_text(key_at(object + i)) & (slot_count - 1);
        while (slots[slot] && !text_equal(key_at(object + slots[slot]), key_at(object + i)))
            slot = (slot + 1) & (slot_count - 1);
        if (slots[slot])
            object[slots[slot]].type = JSON_NULL;
        slots[slot] = i;
    }
}

/* ---- Values ---- */

/* The innermost container that is open. Its node keeps the level outside it until it is closed. */
struct level {
    uint64_t key_bits;
    uint32_t node;
    char closer; /* or 0, outside all containers */
    bool may_repeat;
};

_Static_assert(sizeof(struct level) <= sizeof(struct json), "a node must hold a level");

static inline struct json *add_node(struct json_parser *parser)
{
    ARRAY_RESERVE(&parser->nodes, parser->nodes.count + 1);
    if (parser->nodes.count + PREFETCH_NODES < parser->nodes.capacity)
        __builtin_prefetch(parser->nodes.items + parser->nodes.count + PREFETCH_NODES, 1);
    return &parser->nodes.items[parser->nodes.count++];
}

static inline const char *read_key(struct json_parser *parser, const char *at, const char *end,
                                   struct level *level)
{
    struct json *key = add_node(parser);
    at = *at == '"'    ? read_string(parser, at, end, key)
         : *at == '\'' ? read_unusual_string(parser, at, end, key)
                       : NULL;
    if (!(at = skip_spaces(at, end)) || *at != ':')
        return NULL;
    level->may_repeat |= (level->key_bits & bit_of_key(key)) != 0;
    level->key_bits |= bit_of_key(key);
    return skip_spaces(at + 1, end);
}

/* NULL too for a container that is not flat. */
static inline const char *read_leaf(struct json_parser *parser, const char *at, const char *end,
                                    struct json *node)
{
    switch (*at) {
    case '"':
        return read_string(parser, at, end, node);
    case '\'':
        return read_unusual_string(parser, at, end, node);
    case '[':
        return read_flat_array(parser, at, end, node);
    case '{':
        return NULL;
    default:
        return read_bare(at, end, node, &parser->is_repaired);
    }
}

static inline void open_container(struct json_parser *parser, struct level *level, char opener)
{
    const uint32_t node = (uint32_t)parser->nodes.count - 1;
    memcpy(&parser->nodes.items[node], level, sizeof *level);
    *level = (struct level){0, node, opener == '{' ? '}' : ']'};
}

static inline void close_container(struct json_parser *parser, struct level *level)
{
    const struct level closed = *level;
    struct json *node = &parser->nodes.items[closed.node];
    memcpy(level, node, sizeof *level);
    *node = (struct json){{NULL},
                          (uint32_t)parser->nodes.count - closed.node - 1,
                          closed.closer == '}' ? JSON_OBJECT : JSON_ARRAY};
    if (closed.may_repeat)
        hide_replaced_members(parser, node);
}

/* Each round reads a leaf, with its key if it has one, or else opens or closes a container. */
static const char *read_value(struct json_parser *parser, const char *at, const char *end,
                              uint32_t max_depth)
{
    struct level level = {0};
    for (uint32_t depth = 0; at;) {
        if (*at == level.closer && depth) {
            close_container(parser, &level);
            depth--;
            at++;
        } else {
            if (level.closer == '}' && !(at = read_key(parser, at, end, &level)))
                return NULL;
            const char *const start = at;
            const bool is_container = *start == '{' || *start == '[';
            if (is_container && depth == max_depth)
                return NULL;
            if (!(at = read_leaf(parser, at, end, add_node(parser))) && is_container) {
                open_container(parser, &level, *start);
                depth++;
                at = skip_spaces(start + 1, end);
                continue;
            }
        }
        if (!depth)
            return at;
        at = skip_comma(at, end, level.closer);
    }
    return NULL;
}

void json_parser_reset(struct json_parser *parser, size_t text_bytes)
{
    parser->nodes.count = 0;
    buffer_truncate(&parser->unescaped, 0);
    /* No string grows, so none will have to move. Room that is never touched costs nothing. */
    buffer_reserve(&parser->unescaped, text_bytes);
}

size_t json_parse_another(struct json_parser *parser, struct text text, uint32_t max_depth)
{
    const size_t node_count = parser->nodes.count, unescaped_bytes = parser->unescaped.length;
    parser->is_repaired = false;
    if (!text.length)
        return 0;
    const char *const end = text.data + MIN(text.length, UINT32_MAX);
    const char *const stop = read_value(parser, skip_spaces(text.data, end), end, max_depth);
    if (stop)
        return (size_t)(stop - text.data);
    parser->nodes.count = node_count;
    buffer_truncate(&parser->unescaped, unescaped_bytes);
    return 0;
}

bool json_parse(struct json_parser *parser, struct text text, struct json *value)
{
    json_parser_reset(parser, text.length);
    size_t length = json_parse_another(parser, text, UINT32_MAX);
    while (length && length < text.length && json_is_space(text.data[length]))
        length++;
    const bool is_parsed = length && length == text.length;
    *value = is_parsed ? json_value_at(parser, 0) : NO_JSON;
    return is_parsed;
}

void json_parser_clear(struct json_parser *parser)
{
    ARRAY_CLEAR(&parser->nodes);
    ARRAY_CLEAR(&parser->key_slots);
    buffer_clear(&parser->unescaped);
}
