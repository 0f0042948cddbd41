/* Numbers and dates as several formats write them. Each function takes the whole text, or
 * fails. */
#ifndef IMPORT_COMMON_NUMBERS_H
#define IMPORT_COMMON_NUMBERS_H

#include "core/base/units.h"

/* Digits of either case. An address has `0x` before them. */
bool parse_hex(struct text digits, uint64_t *number);
bool parse_address(struct text text, uint64_t *address);

/* An ELF build id in hex, cut or padded to the length of a UUID. */
bool parse_build_id(struct text digits, uint8_t uuid[UUID_BYTES]);

/* -12.5, with no exponent. */
bool parse_decimal(struct text text, double *real);

/* 2026-01-02 03:04:05.001200+0100, or 2026-01-02T03:04:05.678+01:00. */
bool parse_date(struct text text, int64_t *unix_ns);

#endif
