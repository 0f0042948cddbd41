/* A token is scanned only when all of it is in the window: a scan that meets the window's end is
 * begun again in the next block. Decoding never lengthens a text, so it is done in place. */
#include "import/instruments/xctrace/xml_scanner.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "core/base/bytes.h"
#include "core/base/progress.h"
#include "core/base/scan.h"
#include "core/base/utf8.h"
#include "import/common/numbers.h"

#define PADDING_BYTES 16 /* of NULs after a window */
#define MAX_TOKENS_PER_BLOCK 50000
#define MAX_ENTITY_BYTES 32

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

enum byte_class {
    ENDS_NAME = 1 << 0,
    IS_SPACE = 1 << 1,
};

static const uint8_t classes[256] = {
    ['\0'] = ENDS_NAME,
    ['\t'] = ENDS_NAME | IS_SPACE,
    ['\n'] = ENDS_NAME | IS_SPACE,
    ['\r'] = ENDS_NAME | IS_SPACE,
    [' '] = ENDS_NAME | IS_SPACE,
    ['"'] = ENDS_NAME,
    ['\''] = ENDS_NAME,
    ['/'] = ENDS_NAME,
    ['<'] = ENDS_NAME,
    ['='] = ENDS_NAME,
    ['>'] = ENDS_NAME,
};

/* Every letter has bit 6 and nothing that ends a name does, so eight bytes are judged at once. */
static inline char *skip_name(char *at)
{
    for (;; at++) {
        uint64_t others;
        while (!(others = ~load_le64(at) & EACH_BYTE(0x40)))
            at += 8;
        at += __builtin_ctzll(others) / 8;
        if (classes[(uint8_t)*at] & ENDS_NAME)
            return at;
    }
}

SCAN_INLINE char *skip_to(char *at, const char *end, const char *stops)
{
    return at + (scan_find(at, end, stops) - at);
}

static inline char *skip_spaces(char *at)
{
    while (classes[(uint8_t)*at] & IS_SPACE)
        at++;
    return at;
}

static char *skip_past(char *at, const char *end, const char *closer)
{
    for (; at < end; at++)
        if (*at == *closer && text_starts_with(text_between(at, end), closer))
            return at + strlen(closer);
    return NULL;
}

/* The end of what begins with <! or <?, or NULL if it is not in sight. A DOCTYPE ends at its `[`,
 * so that the declarations inside are skipped one by one. */
static char *skip_markup(char *at, const char *end)
{
    if (at[1] == '?')
        return skip_past(at + 2, end, "?>");
    if (text_starts_with(text_between(at, end), "<!--"))
        return skip_past(at + 4, end, "-->");
    if (text_starts_with(text_between(at, end), "<![CDATA["))
        return skip_past(at, end, "]]>");
    at += at[2] == '[' ? 3 : 2;
    while (at && at < end && *at != '>' && *at != '[')
        at = *at == '"' || *at == '\'' ? skip_past(at + 1, end, *at == '"' ? "\"" : "'") : at + 1;
    return at && at < end ? at + 1 : NULL;
}

/* The character that `&name;` stands for, or 0. */
static uint32_t entity_code(struct text name)
{
    static const struct {
        const char *name;
        uint32_t code;
    } predefined[] = {{"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}, {"apos", '\''}};
    for (size_t i = 0; i < COUNT_OF(predefined); i++)
        if (text_is(name, predefined[i].name))
            return predefined[i].code;
    uint64_t code = 0;
    if (text_starts_with(name, "#x"))
        parse_hex(text_skip(name, 2), &code);
    else if (text_starts_with(name, "#"))
        text_to_uint(text_skip(name, 1), &code);
    return code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF) ? 0 : (uint32_t)code;
}

/* Moves both cursors over an entity, or over the bare ampersand if it begins none that is known. */
static void decode_entity(struct buffer *character, char **in, const char *end, char **out)
{
    char *semicolon = memchr(*in, ';', MIN((size_t)(end - *in), MAX_ENTITY_BYTES));
    const uint32_t code = semicolon ? entity_code(text_between(*in + 1, semicolon)) : 0;
    buffer_truncate(character, 0);
    utf8_add(character, code ? code : '&');
    memcpy(*out, character->data, character->length);
    *out += character->length;
    *in = code ? semicolon + 1 : *in + 1;
}

/* CR LF and a lone CR both read as LF. */
static char take_character(char **in, const char *end)
{
    const char c = *(*in)++;
    if (c != '\r')
        return c;
    *in += *in < end && **in == '\n';
    return '\n';
}

static struct text decode_value(struct buffer *character, char *start, const char *end)
{
    char *in = start, *out = start;
    while (in < end) {
        if (*in == '&') {
            decode_entity(character, &in, end, &out);
        } else {
            const char c = take_character(&in, end);
            *out++ = (char)(classes[(uint8_t)c] & IS_SPACE ? ' ' : c);
        }
    }
    return text_between(start, out);
}

/* Every `<` here begins markup that is known to end in time. */
static struct text decode_text(struct buffer *character, char *start, const char *end)
{
    char *in = start, *out = start;
    while (in < end) {
        if (*in == '&') {
            decode_entity(character, &in, end, &out);
        } else if (*in == '<') {
            char *after = skip_markup(in, end);
            if (text_starts_with(text_between(in, end), "<![CDATA["))
                for (in += strlen("<![CDATA["); in < after - strlen("]]>");)
                    *out++ = take_character(&in, end);
            in = after;
        } else {
            *out++ = take_character(&in, end);
        }
    }
    return text_between(start, out);
}

/* Returns where the next tag begins, or NULL if it is not in sight. */
SCAN_INLINE char *scan_text(char *at, const char *end, bool *is_plain)
{
    for (; at; *is_plain = false) {
        at = *at == '<' ? at : skip_to(at, end, "<&\r");
        if (*at != '<')
            at = at < end ? at + 1 : NULL;
        else if (at[1] == '!' || at[1] == '?')
            at = skip_markup(at, end);
        else
            return at;
    }
    return NULL;
}

/* False if this is no attribute, with `*cursor` at the fault. */
SCAN_INLINE bool scan_attribute(struct xml_attribute *attribute, char **cursor, const char *end,
                                bool *is_plain)
{
    char *at = skip_name(*cursor);
    attribute->name = text_between(*cursor, at);
    *cursor = at = skip_spaces(at);
    if (*at != '=' || !attribute->name.length)
        return false;
    *cursor = at = skip_spaces(at + 1);
    const char quote = *at++;
    if (quote != '"' && quote != '\'')
        return false;
    const char *value = at;
    for (; *(at = skip_to(at, end, "\"'&\t\n\r")) != quote && at < end; at++)
        *is_plain = false;
    attribute->value = text_between(value, at);
    *cursor = at + (at < end);
    return at < end;
}

/* Sets the kind, name and raw attributes. Returns where scanning goes on, or NULL if the tag's end
 * is not in sight. */
SCAN_INLINE char *scan_tag(struct xml_token *token, struct xml_attribute *attributes, char *at,
                           const char *end, bool *is_plain)
{
    const bool is_close = at[1] == '/';
    char *name = at + 1 + is_close;
    at = skip_name(name);
    token->name = text_between(name, at);
    for (token->attribute_count = 0; token->name.length; token->attribute_count++) {
        at = skip_spaces(at);
        if (*at == '>') {
            token->kind = is_close ? XML_CLOSE : XML_OPEN;
            return at + 1;
        }
        if (at[0] == '/' && at[1] == '>' && !is_close) {
            token->kind = XML_EMPTY;
            return at + 2;
        }
        if (is_close || token->attribute_count == XML_MAX_ATTRIBUTES ||
            !scan_attribute(&attributes[token->attribute_count], &at, end, is_plain))
            break;
    }
    token->kind = XML_BROKEN;
    return at + 1 < end ? at : NULL;
}

/* Rows repeat, so a name is nearly always the one that followed the previous name the last time. */
static inline uint32_t number_name(struct xml_scanner *scanner, struct text name, bool is_close)
{
    uint32_t *guess = &scanner->next_names[scanner->last_name % COUNT_OF(scanner->next_names)];
    if (!*guess || !text_equal(interner_key(&scanner->names, *guess), name))
        *guess = interner_add(&scanner->names, name, NULL);
    scanner->last_name = 2 * *guess + is_close;
    return *guess;
}

/* Returns where scanning goes on, or NULL if no whole token is in sight. */
static inline char *add_token(struct xml_scanner *scanner, struct xml_block *block, char *at,
                              const char *end)
{
    struct xml_token *token =
        ARRAY_RESERVE(&block->tokens, block->tokens.count + 1) + block->tokens.count;
    struct xml_attribute *attributes =
        ARRAY_RESERVE(&block->attributes, block->attributes.count + XML_MAX_ATTRIBUTES) +
        block->attributes.count;
    bool is_text_plain = true, are_values_plain = true;
    char *tag = scan_text(at, end, &is_text_plain);
    char *after = tag ? scan_tag(token, attributes, tag, end, &are_values_plain) : NULL;
    if (!after)
        return NULL;
    token->text = is_text_plain ? text_between(at, tag) : decode_text(&scanner->character, at, tag);
    for (size_t i = 0; !are_values_plain && i < token->attribute_count; i++) {
        char *value = at + (attributes[i].value.data - at);
        attributes[i].value =
            decode_value(&scanner->character, value, value + attributes[i].value.length);
    }
    token->name_number = number_name(scanner, token->name, token->kind == XML_CLOSE);
    block->tokens.count++;
    block->attributes.count += token->attribute_count;
    return after;
}

/* Takes up to eight digits at once, with no branch on how many there are. */
static inline size_t take_digits(const char *at, uint64_t *number)
{
    const uint64_t values = load_le64(at) ^ EACH_BYTE('0');
    const uint64_t others = ((values + EACH_BYTE(0x76)) | values) & EACH_BYTE(0x80);
    const size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
    uint64_t sum = values << (64 - 8 * count) % 64;
    sum = (sum * 10 + (sum >> 8)) & 0x00FF00FF00FF00FF;
    sum = (sum * 100 + (sum >> 16)) & 0x0000FFFF0000FFFF;
    *number = (sum * 10000 + (sum >> 32)) & 0xFFFFFFFF;
    return count;
}

/* Moves past a literal, or else is false. */
#define TAKE(at, literal) \
    (memcmp(*(at), literal, sizeof(literal) - 1) == 0 && (*(at) += sizeof(literal) - 1))

static inline bool take_id(char **at, uint32_t *id)
{
    uint64_t number;
    const size_t count = take_digits(*at, &number);
    *id = (uint32_t)number;
    *at += count;
    return count > 0;
}

/* From within the `fmt` of a number. Returns where the element ends, or NULL if it is no leaf. */
static inline char *scan_number(char *at, const char *end, struct text name, uint64_t *value)
{
    static const uint32_t scales[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    at = skip_to(at, end, "\"&\t\n\r");
    if (!TAKE(&at, "\">"))
        return NULL;
    uint64_t high, low;
    const size_t high_count = take_digits(at, &high),
                 low_count = take_digits(at + high_count, &low);
    *value = low_count ? high * scales[low_count] + low : high;
    at += high_count + low_count;
    const bool is_closed = high_count && TAKE(&at, "</") && (size_t)(end - at) > name.length &&
                           memcmp(at, name.data, name.length) == 0 && at[name.length] == '>';
    return is_closed ? at + name.length + 1 : NULL;
}

/* Returns where scanning goes on. */
static inline char *add_leaves(struct xml_scanner *scanner, struct xml_block *block, char *start,
                               const char *end)
{
    for (char *at = start;; start = at) {
        if (memcmp(at, "<frame r", 8) == 0) /* the commonest by far */
            at += strlen("<frame");
        else if (at[0] == '<' && at[1] >= 'a')
            at = skip_name(at + 1);
        else
            return start;
        const struct text name = text_between(start + 1, at);
        const bool is_number = !TAKE(&at, " ref=\"");
        uint32_t id;
        if (is_number) {
            uint64_t value;
            if (!TAKE(&at, " id=\"") || !take_id(&at, &id) || !TAKE(&at, "\" fmt=\"") ||
                !(at = scan_number(at, end, name, &value)))
                return start;
            ARRAY_PUSH(&block->numbers,
                       (struct xml_number){value, number_name(scanner, name, true)});
        } else if (!take_id(&at, &id) || !TAKE(&at, "\"/>")) {
            return start;
        }
        ARRAY_PUSH(
            &block->leaves,
            (struct xml_leaf){id, (uint32_t)(start - block->window.data) & INT32_MAX, is_number});
    }
}

size_t xml_scan_leaf(const struct xml_block *block, size_t offset, struct xml_token *token,
                     struct xml_attribute attributes[static 2])
{
    char *const window = block->window.data, *const tag = strchr(window + offset, '<');
    bool is_plain;
    *token = (struct xml_token){.text = text_between(window + offset, tag)};
    return (size_t)(scan_tag(token, attributes, tag, window + block->window.length, &is_plain) -
                    window);
}

/* Reads as much as was left, up to the limit, so that a long token is not scanned too many times.
 * Returns whether any was read. */
static bool fill_window(struct xml_scanner *scanner, struct buffer *window)
{
    const size_t left = MIN(scanner->rest.length, XML_MAX_TOKEN_BYTES);
    const size_t wanted = scanner->has_whole_tokens_left || !scanner->source
                              ? 0
                              : MAX(scanner->window_bytes, MIN(left, XML_MAX_TOKEN_BYTES - left));
    buffer_set(window, scanner->rest);
    char *room = buffer_reserve(window, wanted + PADDING_BYTES);
    const size_t added = wanted ? source_read(scanner->source, room, wanted) : 0;
    memset(room + added, 0, PADDING_BYTES);
    buffer_advance(window, added);
    return added > 0;
}

void xml_scan(struct xml_scanner *scanner, struct xml_block *block)
{
    block->tokens.count = block->attributes.count = block->leaves.count = block->numbers.count = 0;
    ARRAY_RESERVE(&block->attributes, 1);
    ARRAY_RESERVE(&block->leaves, 1);
    ARRAY_RESERVE(&block->numbers, 1);
    block->is_too_long = !scanner->has_whole_tokens_left && scanner->source &&
                         scanner->rest.length >= XML_MAX_TOKEN_BYTES;
    block->is_last = scanner->has_ended |= block->is_too_long;
    if (block->is_last)
        return;
    const bool has_read = fill_window(scanner, &block->window);
    char *at = block->window.data, *after = NULL;
    const char *end = at + block->window.length;
    while (block->tokens.count < MAX_TOKENS_PER_BLOCK &&
           (after = add_token(scanner, block, at, end))) {
        const size_t count_before = block->leaves.count;
        at = add_leaves(scanner, block, after, end);
        block->tokens.items[block->tokens.count - 1].leaf_count =
            (uint32_t)(block->leaves.count - count_before);
    }
    scanner->has_ended = !has_read && !scanner->has_whole_tokens_left && !after;
    scanner->has_whole_tokens_left = after != NULL;
    scanner->rest = text_between(at, end);
    block->fraction = scanner->source ? source_fraction(scanner->source) : FRACTION_UNKNOWN;
}

void xml_scanner_clear(struct xml_scanner *scanner)
{
    interner_clear(&scanner->names);
    buffer_clear(&scanner->character);
}

void xml_block_clear(struct xml_block *block)
{
    buffer_clear(&block->window);
    ARRAY_CLEAR(&block->tokens);
    ARRAY_CLEAR(&block->attributes);
    ARRAY_CLEAR(&block->leaves);
    ARRAY_CLEAR(&block->numbers);
}
