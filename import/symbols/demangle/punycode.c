#include "import/symbols/demangle/punycode.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "import/common/scanner.h"

#define MAX_CHARACTERS 512

/* Swift moves the ASCII that a symbol cannot hold, such as a space, up among the surrogates. */
#define MOVED_ASCII 0xD800

/* The RFC's parameters. */
enum {
    BASE = 36,
    T_MIN = 1,
    T_MAX = 26,
    SKEW = 38,
    DAMP = 700,
    INITIAL_BIAS = 72,
    INITIAL_CODE = 128,
};

static int64_t adapted_bias(int64_t delta, int64_t count, bool is_first)
{
    delta /= is_first ? DAMP : 2;
    delta += delta / count;
    int64_t bias = 0;
    for (; delta > (BASE - T_MIN) * T_MAX / 2; bias += BASE)
        delta /= BASE - T_MIN;
    return bias + (BASE - T_MIN + 1) * delta / (delta + SKEW);
}

static int64_t read_delta(struct scanner *in, char first_high_digit, int64_t bias)
{
    int64_t delta = 0;
    for (int64_t weight = 1, k = BASE; weight <= INT32_MAX; k += BASE) {
        const char c = scan_next(in);
        if (!is_lower(c) && (c < first_high_digit || c > first_high_digit + 9))
            break;
        const int64_t digit = is_lower(c) ? c - 'a' : c - first_high_digit + 26;
        const int64_t threshold = CLAMP(k - bias, T_MIN, T_MAX);
        delta += digit * weight;
        if (digit < threshold)
            return delta;
        weight *= BASE - threshold;
    }
    scan_fail(in);
    return 0;
}

bool punycode_decode(struct text encoded, char first_high_digit, struct buffer *out)
{
    if (encoded.length > MAX_CHARACTERS)
        return false;
    size_t deltas_at = encoded.length;
    while (deltas_at && encoded.data[deltas_at - 1] != '_')
        deltas_at--;
    uint32_t codes[MAX_CHARACTERS];
    int64_t count = 0;
    for (size_t i = 0; i + 1 < deltas_at; i++)
        codes[count++] = (uint8_t)encoded.data[i];

    struct scanner in = {text_skip(encoded, deltas_at)};
    for (int64_t code = INITIAL_CODE, at = 0, bias = INITIAL_BIAS; in.rest.length; at++) {
        const int64_t delta = read_delta(&in, first_high_digit, bias);
        bias = adapted_bias(delta, ++count, at == 0);
        code += (at + delta) / count;
        at = (at + delta) % count;
        const bool is_moved = code > MOVED_ASCII && code < MOVED_ASCII + 0x80;
        if (in.failed || !(is_moved || is_unicode_scalar((uint64_t)code)))
            return false;
        memmove(&codes[at + 1], &codes[at], (size_t)(count - 1 - at) * sizeof *codes);
        codes[at] = (uint32_t)(is_moved ? code - MOVED_ASCII : code);
    }
    for (int64_t i = 0; i < count; i++)
        utf8_add(out, codes[i]);
    return true;
}
