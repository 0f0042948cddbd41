/* Collections begin with their count, which is ignored in favour of the values that are there. */
#include "import/instruments/archive/foundation.h"

#include "core/base/arith.h"
#include "core/write/writer.h"
#include "import/common/numbers.h"

#include <math.h>

/* Dictionaries with names for keys have a few dozen. The bound keeps every lookup quick. */
#define MAX_NAMED_PAIRS 1024

struct text ns_text(struct ts_value value)
{
    if (ts_class_named(value, "NSString")) {
        value = ts_at(value, 0);
        /* Long enough for the writer to tell of the cut, and no dearer however often it is used. */
        value.length = MIN(value.length, MAX_TEXT_BYTES + 1);
    } else if (ts_class_named(value, "NSData")) {
        value = ts_at(value, 1);
    }
    return value.kind == TS_BYTES ? (struct text){value.data, value.length} : NO_TEXT;
}

static struct ts_value unwrap_number(struct ts_value value)
{
    if (value.kind != TS_OBJECT)
        return value;
    return ts_class_named(value, "NSNumber") ? ts_at(value, 1)
           : ts_class_named(value, "NSDate") ? ts_at(value, 0)
                                             : value;
}

int64_t ns_integer(struct ts_value value, int64_t otherwise)
{
    value = unwrap_number(value);
    if (value.kind == TS_REAL && fabs(value.real) < 0x1p63)
        return (int64_t)value.real;
    return value.kind == TS_INTEGER ? value.integer : otherwise;
}

double ns_real(struct ts_value value)
{
    value = unwrap_number(value);
    if (value.kind == TS_INTEGER)
        return (double)value.integer;
    double real;
    return value.kind == TS_REAL ? value.real : parse_decimal(ns_text(value), &real) ? real : NAN;
}

int64_t ns_from_seconds(double seconds)
{
    const double ns = seconds * (double)NS_PER_S;
    return ns >= 0 && ns < (double)TIME_LIMIT_NS ? llround(ns) : NO_TIME;
}

size_t ns_item_count(struct ts_value array)
{
    const bool is_array = ts_class_named(array, "NSArray") || ts_class_named(array, "NSSet");
    return is_array && ts_count(array) ? ts_count(array) - 1 : 0;
}

size_t ns_pair_count(struct ts_value dictionary)
{
    return ts_class_named(dictionary, "NSDictionary") && ts_count(dictionary)
               ? (ts_count(dictionary) - 1) / 2
               : 0;
}

struct ts_value ns_get(struct ts_value dictionary, const char *key)
{
    const size_t count = MIN(ns_pair_count(dictionary), MAX_NAMED_PAIRS);
    for (size_t i = 0; i < count; i++)
        if (text_is(ns_text(ns_key(dictionary, i)), key))
            return ns_value(dictionary, i);
    return (struct ts_value){0};
}
