/* RFC 3492, in which Rust and Swift spell identifiers that are not ASCII. */
#ifndef IMPORT_SYMBOLS_DEMANGLE_PUNYCODE_H
#define IMPORT_SYMBOLS_DEMANGLE_PUNYCODE_H

#include "core/base/text.h"

/* Both end the ASCII part with `_`. They differ in the ten digits after a to z, which begin at
 * `first_high_digit`: '0' for Rust and 'A' for Swift. */
bool punycode_decode(struct text encoded, char first_high_digit, struct buffer *out);

static inline bool is_unicode_scalar(uint64_t code)
{
    return code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

#endif
