/* A token is scanned only when all of it is in the window: a scan that meets the window's end is
 * begun again after a refill. Decoding never lengthens a text, so it is done in place. */
#include "import/instruments/xctrace/xml.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "core/base/bytes.h"
#include "core/base/utf8.h"

#define PADDING_BYTES 16
#define MAX_ENTITY_BYTES 32

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

enum stop {
    STOPS_NAME = 1 << 0,
    STOPS_TEXT = 1 << 1,
    STOPS_VALUE = 1 << 2,
    IS_SPACE = 1 << 3,
};

static const uint8_t stops[256] = {
    ['\0'] = STOPS_NAME | STOPS_TEXT | STOPS_VALUE,
    ['\t'] = STOPS_NAME | STOPS_VALUE | IS_SPACE,
    ['\n'] = STOPS_NAME | STOPS_VALUE | IS_SPACE,
    ['\r'] = STOPS_NAME | STOPS_TEXT | STOPS_VALUE | IS_SPACE,
    [' '] = STOPS_NAME | IS_SPACE,
    ['"'] = STOPS_NAME | STOPS_VALUE,
    ['\''] = STOPS_NAME | STOPS_VALUE,
    ['&'] = STOPS_TEXT | STOPS_VALUE,
    ['/'] = STOPS_NAME,
    ['<'] = STOPS_NAME | STOPS_TEXT,
    ['='] = STOPS_NAME,
    ['>'] = STOPS_NAME,
};

/* Sets bit 7 of the first byte that is less than `limit`, and of none before it. */
static inline uint64_t bytes_below(uint64_t word, unsigned limit)
{
    return (word - EACH_BYTE(limit)) & ~word & EACH_BYTE(0x80);
}

/* Flags the first byte that is a stop of this kind, or an earlier one that is merely like one. */
static inline uint64_t likely_stops(uint64_t word, enum stop stop)
{
    if (stop == STOPS_NAME)
        return ~word & EACH_BYTE(0x40); /* every letter has this bit */
    const uint64_t low = bytes_below(word, '\'' + 1);
    return stop == STOPS_TEXT ? low | bytes_below(word ^ EACH_BYTE('<'), 1) : low;
}

/* Looks at eight bytes at a time. */
static inline char *skip_to(char *at, enum stop stop)
{
    for (;; at++) {
        uint64_t flags;
        while (!(flags = likely_stops(load_le64(at), stop)))
            at += 8;
        at += __builtin_ctzll(flags) / 8;
        if (stops[(uint8_t)*at] & stop)
            return at;
    }
}

static inline char *skip_spaces(char *at)
{
    while (stops[(uint8_t)*at] & IS_SPACE)
        at++;
    return at;
}

static struct text between(const char *start, const char *end)
{
    return (struct text){start, (size_t)(end - start)};
}

static char *skip_past(char *at, const char *end, const char *closer)
{
    for (; at < end; at++)
        if (*at == *closer && text_starts_with(between(at, end), closer))
            return at + strlen(closer);
    return NULL;
}

/* The end of what begins with <! or <?, or NULL if it is not in sight. A DOCTYPE ends at its `[`,
 * so that the declarations inside are skipped one by one. */
static char *skip_markup(char *at, const char *end)
{
    if (at[1] == '?')
        return skip_past(at + 2, end, "?>");
    if (text_starts_with(between(at, end), "<!--"))
        return skip_past(at + 4, end, "-->");
    if (text_starts_with(between(at, end), "<![CDATA["))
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
static void decode_entity(struct xml *xml, char **in, const char *end, char **out)
{
    char *semicolon = memchr(*in, ';', MIN((size_t)(end - *in), MAX_ENTITY_BYTES));
    const uint32_t code = semicolon ? entity_code(between(*in + 1, semicolon)) : 0;
    buffer_truncate(&xml->character, 0);
    utf8_add(&xml->character, code ? code : '&');
    memcpy(*out, xml->character.data, xml->character.length);
    *out += xml->character.length;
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

static struct text decode_value(struct xml *xml, struct text raw)
{
    char *in = xml->window + (raw.data - xml->window), *out = in;
    for (const char *end = in + raw.length; in < end;) {
        if (*in == '&') {
            decode_entity(xml, &in, end, &out);
        } else {
            const char c = take_character(&in, end);
            *out++ = (char)(stops[(uint8_t)c] & IS_SPACE ? ' ' : c);
        }
    }
    return between(raw.data, out);
}

/* Every `<` here begins markup that is known to end in time. */
static struct text decode_text(struct xml *xml, char *start, const char *end)
{
    char *in = start, *out = start;
    while (in < end) {
        if (*in == '&') {
            decode_entity(xml, &in, end, &out);
        } else if (*in == '<') {
            char *after = skip_markup(in, end);
            if (text_starts_with(between(in, end), "<![CDATA["))
                for (in += strlen("<![CDATA["); in < after - strlen("]]>");)
                    *out++ = take_character(&in, end);
            in = after;
        } else {
            *out++ = take_character(&in, end);
        }
    }
    return between(start, out);
}

/* Returns where the next tag begins, or NULL if it is not in sight. */
static char *scan_text(const struct xml *xml, bool *is_plain)
{
    for (char *at = xml->next; at; *is_plain = false) {
        at = skip_to(at, STOPS_TEXT);
        if (*at != '<')
            at = at < xml->end ? at + 1 : NULL;
        else if (at[1] == '!' || at[1] == '?')
            at = skip_markup(at, xml->end);
        else
            return at;
    }
    return NULL;
}

/* False if this is no attribute, with `*cursor` at the fault. */
static bool scan_attribute(struct xml *xml, char **cursor, bool *is_plain)
{
    char *at = skip_to(*cursor, STOPS_NAME);
    const struct text name = between(*cursor, at);
    *cursor = at = skip_spaces(at);
    if (*at != '=' || !name.length || xml->attribute_count == XML_MAX_ATTRIBUTES)
        return false;
    *cursor = at = skip_spaces(at + 1);
    const char quote = *at++;
    if (quote != '"' && quote != '\'')
        return false;
    const char *value = at;
    for (; *(at = skip_to(at, STOPS_VALUE)) != quote && at < xml->end; at++)
        *is_plain = false;
    xml->attributes[xml->attribute_count++] = (struct xml_attribute){name, between(value, at)};
    *cursor = at + (at < xml->end);
    return at < xml->end;
}

/* Sets the kind, name and raw attributes. Returns where scanning goes on, or NULL if the tag's end
 * is not in sight. */
static char *scan_tag(struct xml *xml, char *at, bool *is_plain)
{
    const bool is_close = at[1] == '/';
    char *name = at + 1 + is_close;
    at = skip_to(name, STOPS_NAME);
    xml->name = between(name, at);
    xml->attribute_count = 0;
    while (xml->name.length) {
        at = skip_spaces(at);
        if (*at == '>') {
            xml->kind = is_close ? XML_CLOSE : XML_OPEN;
            return at + 1;
        }
        if (at[0] == '/' && at[1] == '>' && !is_close) {
            xml->kind = XML_EMPTY;
            return at + 2;
        }
        if (is_close || !scan_attribute(xml, &at, is_plain))
            break;
    }
    xml->kind = XML_BROKEN;
    return at + 1 < xml->end ? at : NULL;
}

static bool scan_token(struct xml *xml)
{
    bool is_text_plain = true, are_values_plain = true;
    char *tag = scan_text(xml, &is_text_plain);
    char *after = tag ? scan_tag(xml, tag, &are_values_plain) : NULL;
    if (!after)
        return false;
    xml->text = is_text_plain ? between(xml->next, tag) : decode_text(xml, xml->next, tag);
    for (size_t i = 0; !are_values_plain && i < xml->attribute_count; i++)
        xml->attributes[i].value = decode_value(xml, xml->attributes[i].value);
    xml->next = after;
    return true;
}

static bool refill(struct xml *xml)
{
    const size_t kept = (size_t)(xml->end - xml->next);
    xml->is_too_long = kept >= XML_MAX_TOKEN_BYTES;
    if (xml->is_too_long || !xml->source)
        return false;
    memmove(xml->window, xml->next, kept);
    if (kept > xml->window_bytes / 2) {
        xml->window_bytes *= 2;
        xml->window = xrealloc(xml->window, xml->window_bytes + PADDING_BYTES, 1);
    }
    const size_t added = source_read(xml->source, xml->window + kept, xml->window_bytes - kept);
    xml->next = xml->window;
    xml->end = xml->window + kept + added;
    memset(xml->end, 0, PADDING_BYTES);
    return added > 0;
}

enum xml_kind xml_next(struct xml *xml)
{
    if (xml->is_held || xml->kind == XML_END) {
        xml->is_held = false;
        return xml->kind;
    }
    while (!scan_token(xml)) {
        if (!refill(xml)) {
            xml->name = xml->text = NO_TEXT;
            xml->attribute_count = 0;
            return xml->kind = XML_END;
        }
    }
    return xml->kind;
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

size_t xml_take_references(struct xml *xml, uint64_t *ids, size_t most)
{
    size_t count = 0;
    char *taken = xml->next;
    for (char *at = taken; count < most && !xml->is_held; taken = at) {
        if (memcmp(at, "<frame r", 8) == 0) /* the commonest by far */
            at += strlen("<frame");
        else if (at[0] == '<' && at[1] >= 'a')
            at = skip_to(at + 1, STOPS_NAME);
        else
            break;
        if (memcmp(at, " ref=\"", 6) != 0)
            break;
        const size_t digit_count = take_digits(at + 6, &ids[count]);
        at += 6 + digit_count;
        if (!digit_count || memcmp(at, "\"/>", 3) != 0)
            break;
        at += 3;
        count++;
    }
    xml->next = taken;
    return count;
}

void xml_init(struct xml *xml, struct source *source, size_t window_bytes)
{
    char *window = xcalloc(window_bytes + PADDING_BYTES, 1);
    *xml = (struct xml){.source = source,
                        .window = window,
                        .window_bytes = window_bytes,
                        .next = window,
                        .end = window};
}

void xml_init_text(struct xml *xml, struct text text)
{
    xml_init(xml, NULL, text.length);
    memcpy(xml->window, text.data, text.length);
    xml->end += text.length;
}

void xml_clear(struct xml *xml)
{
    free(xml->window);
    buffer_clear(&xml->character);
}
