#include "core/base/text.h"

#include "core/base/alloc.h"
#include "core/base/bytes.h"
#include "core/base/utf8.h"

#include <limits.h>
#include <stdio.h>

bool text_ends_with(struct text text, const char *suffix)
{
    const size_t length = strlen(suffix);
    return text.length >= length && text_is(text_skip(text, text.length - length), suffix);
}

static int folded(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool text_contains(struct text text, struct text needle)
{
    for (size_t start = 0; start + needle.length <= text.length; start++) {
        size_t same = 0;
        while (same < needle.length && folded(text.data[start + same]) == folded(needle.data[same]))
            same++;
        if (same == needle.length)
            return true;
    }
    return false;
}

struct text text_take_until(struct text *text, char separator)
{
    const char *found = text->length ? memchr(text->data, separator, text->length) : NULL;
    const struct text taken = found ? text_between(text->data, found) : *text;
    *text = text_skip(*text, taken.length + 1);
    return taken;
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct text text_trim(struct text text)
{
    while (text.length && is_space(text.data[0]))
        text = text_skip(text, 1);
    while (text.length && is_space(text.data[text.length - 1]))
        text.length--;
    return text;
}

struct text text_basename(struct text path)
{
    while (path.length > 1 && path.data[path.length - 1] == '/')
        path.length--;
    size_t start = path.length;
    while (start && path.data[start - 1] != '/')
        start--;
    return text_skip(path, start);
}

struct text next_word(const char **list)
{
    const struct text word = {*list, strcspn(*list, " ")};
    *list += word.length + ((*list)[word.length] == ' ');
    return word;
}

bool is_among(struct text word, const char *list)
{
    while (*list)
        if (text_equal(next_word(&list), word))
            return true;
    return false;
}

bool text_to_uint(struct text text, uint64_t *number)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.length; i++) {
        const unsigned digit = (unsigned)(text.data[i] - '0');
        if (digit > 9 || __builtin_mul_overflow(sum, 10U, &sum) ||
            __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    *number = sum;
    return text.length > 0;
}

char *text_copy(struct text text)
{
    char *copy = xcalloc(text.length + 1, 1);
    if (text.length)
        memcpy(copy, text.data, text.length);
    return copy;
}

void buffer_add(struct buffer *buffer, struct text text)
{
    char *end = buffer_reserve(buffer, text.length);
    if (text.length)
        memcpy(end, text.data, text.length);
    buffer_advance(buffer, text.length);
}

void buffer_set(struct buffer *buffer, struct text text)
{
    buffer_truncate(buffer, 0);
    buffer_add(buffer, text);
}

void buffer_add_string(struct buffer *buffer, const char *string)
{
    buffer_add(buffer, text_of(string));
}

void buffer_add_char(struct buffer *buffer, char c)
{
    *buffer_reserve(buffer, 1) = c;
    buffer_advance(buffer, 1);
}

/* Not printf, which would dominate the import of a table with a million rows. */
void buffer_add_uint(struct buffer *buffer, uint64_t number)
{
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    buffer_add(buffer, (struct text){digits + start, sizeof digits - start});
}

void buffer_add_int(struct buffer *buffer, int64_t number)
{
    if (number < 0)
        buffer_add_char(buffer, '-');
    buffer_add_uint(buffer, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

void buffer_add_real(struct buffer *buffer, double number)
{
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtod(digits, NULL) == number)
            break;
    }
    buffer_add_string(buffer, digits);
}

/* Whether all eight are printable ASCII, and none is a quote or a backslash. Each sum carries into
 * the high bit of the bytes that pass its test. */
static bool is_plain_json(uint64_t bytes)
{
    const uint64_t ones = UINT64_MAX / 0xFF, high = ones << 7, low = bytes & ~high;
    const uint64_t printable = (low + ones * (0x80 - ' ')) & ~(low + ones) & ~bytes;
    return (printable & ((low ^ ones * '"') + ~high) & ((low ^ ones * '\\') + ~high) & high) ==
           high;
}

static size_t plain_json_length(struct text text)
{
    size_t length = 0;
    while (length + 8 <= text.length && is_plain_json(load_le64(text.data + length)))
        length += 8;
    while (length < text.length && text.data[length] >= ' ' && text.data[length] <= '~' &&
           text.data[length] != '"' && text.data[length] != '\\')
        length++;
    return length;
}

void buffer_add_json_string(struct buffer *buffer, struct text text)
{
    buffer_add_char(buffer, '"');
    while (text.length) {
        const size_t plain = plain_json_length(text);
        buffer_add(buffer, (struct text){text.data, plain});
        text = text_skip(text, plain);
        if (!text.length)
            break;
        const uint32_t code = utf8_next(&text);
        if (code == '"' || code == '\\')
            buffer_printf(buffer, "\\%c", (char)code);
        else if (code == '\n')
            buffer_add(buffer, TEXT("\\n"));
        else if (utf8_is_printable(code))
            utf8_add(buffer, code);
        else
            buffer_printf(buffer, "\\u%04x", code);
    }
    buffer_add_char(buffer, '"');
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        return;
    vsnprintf(buffer_reserve(buffer, (size_t)length), (size_t)length + 1, format, arguments);
    buffer_advance(buffer, (size_t)length);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
    if (length < buffer->length) {
        buffer->length = length;
        buffer->data[length] = '\0';
    }
}

void buffer_drop_front(struct buffer *buffer, size_t count)
{
    const struct text rest = text_skip(buffer_text(buffer), count);
    if (rest.length < buffer->length)
        memmove(buffer->data, rest.data, rest.length);
    buffer_truncate(buffer, rest.length);
}

void buffer_clear(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

char *string_printf(const char *format, ...)
{
    struct buffer buffer = {0};
    buffer_add(&buffer, TEXT(""));
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&buffer, format, arguments);
    va_end(arguments);
    return buffer.data;
}

bool text_to_positive(struct text text, int *number)
{
    uint64_t parsed;
    if (!text_to_uint(text, &parsed) || parsed < 1 || parsed > INT_MAX)
        return false;
    *number = (int)parsed;
    return true;
}
