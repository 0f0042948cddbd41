/* Borrowed slices of bytes, and a buffer to build strings in. */
#ifndef CORE_BASE_TEXT_H
#define CORE_BASE_TEXT_H

#include "core/base/alloc.h"
#include "core/base/error.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Not terminated. A null `data` means no text at all, which is not the empty text. */
struct text {
    const char *data;
    size_t length;
};

#define TEXT(literal) ((struct text){"" literal, sizeof(literal) - 1})
#define NO_TEXT ((struct text){NULL, 0})

/* The two arguments of "%.*s". */
#define TEXT_ARGS(text) (int)(text).length, (text).data ? (text).data : ""

static inline struct text text_of(const char *string)
{
    return (struct text){string, string ? strlen(string) : 0};
}

static inline bool text_equal(struct text a, struct text b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool text_is(struct text text, const char *string)
{
    return text_equal(text, text_of(string));
}

static inline bool text_starts_with(struct text text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return text.length >= length && text_is((struct text){text.data, length}, prefix);
}

bool text_ends_with(struct text text, const char *suffix);

static inline bool text_fits_any(struct text text, bool (*fits)(struct text, const char *),
                                 const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fits(text, words[i]))
            return true;
    return false;
}

/* `words` is an array of strings. */
#define TEXT_IS_ANY(text, words) text_fits_any(text, text_is, words, COUNT_OF(words))
#define TEXT_STARTS_WITH_ANY(text, words) \
    text_fits_any(text, text_starts_with, words, COUNT_OF(words))
#define TEXT_ENDS_WITH_ANY(text, words) text_fits_any(text, text_ends_with, words, COUNT_OF(words))

/* Ignores the case of ASCII letters. */
bool text_contains(struct text text, struct text needle);

static inline struct text text_skip(struct text text, size_t count)
{
    if (count > text.length)
        count = text.length;
    return count ? (struct text){text.data + count, text.length - count} : text;
}

static inline struct text text_between(const char *start, const char *end)
{
    return (struct text){start, (size_t)(end - start)};
}

/* Takes off what precedes the separator, and the separator; or everything, if there is none. */
struct text text_take_until(struct text *text, char separator);

struct text text_trim(struct text text);
struct text text_basename(struct text path);

/* Takes the next word off a list between spaces. */
struct text next_word(const char **list);
bool is_among(struct text word, const char *list);

/* Accepts decimal digits and nothing else. */
bool text_to_uint(struct text text, uint64_t *number);
bool text_to_positive(struct text text, int *number);

/* A terminated copy, which the caller frees. */
char *text_copy(struct text text);

/* A zeroed buffer is empty. Once anything is added, `data` is terminated. */
struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

/* Makes room for `count` more bytes and returns where they go; buffer_advance() accepts them. */
static inline char *buffer_reserve(struct buffer *buffer, size_t count)
{
    buffer->data = array_reserve(buffer->data, &buffer->capacity, buffer->length + count + 1, 1);
    return buffer->data + buffer->length;
}

static inline void buffer_advance(struct buffer *buffer, size_t count)
{
    buffer->length += count;
    buffer->data[buffer->length] = '\0';
}

void buffer_set(struct buffer *buffer, struct text text);
void buffer_add(struct buffer *buffer, struct text text);
void buffer_add_string(struct buffer *buffer, const char *string);
void buffer_add_char(struct buffer *buffer, char c);
void buffer_add_uint(struct buffer *buffer, uint64_t number);
void buffer_add_int(struct buffer *buffer, int64_t number);

/* The shortest digits that read back as the same number. */
void buffer_add_real(struct buffer *buffer, double number);

/* In quotes, and safe to print: everything that utf8_is_printable() refuses is escaped. */
void buffer_add_json_string(struct buffer *buffer, struct text text);

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void buffer_truncate(struct buffer *buffer, size_t length);
void buffer_drop_front(struct buffer *buffer, size_t count);
void buffer_clear(struct buffer *buffer);

static inline const char *buffer_string(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

static inline struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){buffer_string(buffer), buffer->length};
}

/* A formatted string, which the caller frees. */
char *string_printf(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
