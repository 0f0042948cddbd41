#include "core/base/utf8.h"

#include "core/base/bytes.h"

/* The length of the well-formed character that starts the text, or 0. */
static size_t decode(struct text text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.data;
    *code = bytes[0];
    if (*code < 0x80)
        return 1;
    const size_t length = *code >= 0xF0 ? 4 : *code >= 0xE0 ? 3 : 2;
    if (*code < 0xC0 || *code > 0xF4 || length > text.length)
        return 0;
    *code &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3FU);
    }
    const bool is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < smallest[length] || *code > 0x10FFFF || is_surrogate ? 0 : length;
}

uint32_t utf8_next(struct text *text)
{
    uint32_t code;
    const size_t length = decode(*text, &code);
    *text = text_skip(*text, length ? length : 1);
    return length ? code : UTF8_REPLACEMENT;
}

void utf8_add(struct buffer *buffer, uint32_t code)
{
    static const uint8_t lead[] = {0, 0, 0xC0, 0xE0, 0xF0};
    const size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    char *bytes = buffer_reserve(buffer, length);
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3F));
    bytes[0] = (char)(lead[length] | code);
    buffer_advance(buffer, length);
}

bool utf8_is_clean(struct text text)
{
    /* Eight at a time while all are from 1 to 127. */
    const uint64_t ones = UINT64_MAX / 0xFF, high = ones << 7;
    for (; text.length >= 8; text = (struct text){text.data + 8, text.length - 8}) {
        const uint64_t bytes = load_le64(text.data);
        if ((((bytes & ~high) + ~high) & ~bytes & high) != high)
            break;
    }
    while (text.length) {
        uint32_t code;
        const size_t length = decode(text, &code);
        if (!length || !code)
            return false;
        text.data += length;
        text.length -= length;
    }
    return true;
}

void utf8_add_clean(struct buffer *buffer, struct text text)
{
    while (text.length) {
        const uint32_t code = utf8_next(&text);
        utf8_add(buffer, code ? code : UTF8_REPLACEMENT);
    }
}

bool utf8_is_printable(uint32_t code)
{
    const bool is_control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
    const bool steers_lines = code == 0x061C || code == 0x200E || code == 0x200F ||
                              (code >= 0x2028 && code <= 0x202E) ||
                              (code >= 0x2066 && code <= 0x2069);
    return !is_control && !steers_lines;
}

void utf8_add_printable(struct buffer *buffer, struct text text)
{
    while (text.length) {
        const uint32_t code = utf8_next(&text);
        if (utf8_is_printable(code))
            utf8_add(buffer, code);
        else if (code == '\n' || code == '\r' || code == '\t')
            buffer_add_string(buffer, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
        else
            buffer_printf(buffer, code < 0x100 ? "\\x%02x" : "\\u%04x", code);
    }
}
