/* A cursor over text. Once it has failed it stays at the end, so every loop stops. */
#ifndef IMPORT_COMMON_SCANNER_H
#define IMPORT_COMMON_SCANNER_H

#include "core/base/text.h"

#define DIGITS "0123456789"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define UPPER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct scanner {
    struct text rest;
    bool failed;
};

/* Unlike <ctype.h>, these do not follow the locale. */
static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* The value of a lower-case hex digit, or -1. */
static inline int hex_digit(char c)
{
    return is_digit(c) ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static inline void scan_fail(struct scanner *in)
{
    *in = (struct scanner){TEXT(""), true};
}

/* NUL at the end. */
static inline char scan_peek(const struct scanner *in)
{
    return (char)(in->rest.length ? in->rest.data[0] : '\0');
}

static inline struct text scan_take(struct scanner *in, size_t count)
{
    if (count > in->rest.length) {
        scan_fail(in);
        return TEXT("");
    }
    const struct text taken = {in->rest.data, count};
    in->rest = text_skip(in->rest, count);
    return taken;
}

static inline char scan_next(struct scanner *in)
{
    const char c = scan_peek(in);
    scan_take(in, 1);
    return c;
}

/* Takes the word if it comes next. */
static inline bool scan_accept(struct scanner *in, const char *word)
{
    if ((word[0] && word[0] != scan_peek(in)) || !text_starts_with(in->rest, word))
        return false;
    scan_take(in, strlen(word));
    return true;
}

static inline void scan_expect(struct scanner *in, const char *word)
{
    if (!scan_accept(in, word))
        scan_fail(in);
}

/* Takes as many characters of the set as come next. */
static inline struct text scan_span(struct scanner *in, const char *set)
{
    size_t count = 0;
    while (count < in->rest.length && is_one_of(in->rest.data[count], set))
        count++;
    return scan_take(in, count);
}

static inline uint32_t scan_decimal(struct scanner *in)
{
    uint64_t number;
    if (text_to_uint(scan_span(in, DIGITS), &number) && number <= INT32_MAX)
        return (uint32_t)number;
    scan_fail(in);
    return 0;
}

#endif
