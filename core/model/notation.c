#include "core/model/notation.h"

#include "core/base/units.h"

#include <inttypes.h>

/* Of an unknown notation, larger numbers are likely addresses and handles, which read better in
 * hex. */
#define MAX_UNKNOWN_DECIMAL INT64_C(0xFFFFFFFF)

static void add_integer(struct buffer *out, int64_t number, enum notation notation)
{
    if (notation == NOTATION_HEX ||
        (notation == NOTATION_UNKNOWN && (number > MAX_UNKNOWN_DECIMAL || number < INT32_MIN)))
        buffer_printf(out, "0x%" PRIx64, (uint64_t)number);
    else if (notation == NOTATION_TIME && number >= 0)
        buffer_add_string(out, format_time(number, NS_PER_US).text);
    else if (notation == NOTATION_DURATION)
        buffer_add_string(out, format_duration(number).text);
    else if (notation == NOTATION_DATE && number >= 0)
        buffer_add_string(out, format_date(number).text);
    else if (notation == NOTATION_CORE)
        buffer_printf(out, "CPU %" PRId64, number);
    else
        buffer_add_int(out, number);
}

void notation_add(struct buffer *out, struct value value, enum notation notation)
{
    const enum unit unit = notation == NOTATION_BYTES              ? UNIT_BYTES
                           : notation == NOTATION_BYTES_PER_SECOND ? UNIT_BYTES_PER_SECOND
                           : notation == NOTATION_PERCENT          ? UNIT_PERCENT
                                                                   : UNIT_COUNT;
    if (value.type == VALUE_TEXT)
        buffer_add(out, value.text);
    else if (value.type == VALUE_REAL && unit == UNIT_COUNT)
        buffer_add_real(out, value.real);
    else if (value.type == VALUE_REAL)
        buffer_add_string(out, format_quantity(value.real, unit).text);
    else if (value.type == VALUE_INTEGER && unit == UNIT_COUNT)
        add_integer(out, value.integer, notation);
    else if (value.type == VALUE_INTEGER)
        buffer_add_string(out, format_quantity((double)value.integer, unit).text);
}
