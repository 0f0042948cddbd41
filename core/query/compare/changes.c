#include "core/query/compare/changes.h"

#include "core/base/arith.h"

#include <math.h>

static int64_t size_of(struct difference difference)
{
    return llabs(difference.after - difference.before);
}

enum verdict difference_verdict(struct difference difference)
{
    if (difference.after == difference.before)
        return VERDICT_SAME;
    if (difference.noise == NOISE_UNKNOWN)
        return VERDICT_UNKNOWN;
    if (size_of(difference) <= difference.noise)
        return VERDICT_NOISE;
    return difference.after > difference.before ? VERDICT_SLOWER : VERDICT_FASTER;
}

const char *verdict_name(enum verdict verdict, enum unit unit)
{
    static const char *const names[] = {
        [VERDICT_SAME] = "same",     [VERDICT_NOISE] = "noise",   [VERDICT_UNKNOWN] = "unknown",
        [VERDICT_SLOWER] = "slower", [VERDICT_FASTER] = "faster",
    };
    if (verdict >= VERDICT_SLOWER && unit == UNIT_BYTES)
        return verdict == VERDICT_SLOWER ? "larger" : "smaller";
    return names[verdict];
}

bool difference_is_real(struct difference difference)
{
    return difference_verdict(difference) >= VERDICT_SLOWER;
}

double difference_percent(struct difference difference)
{
    if (!difference.before)
        return difference.after ? INFINITY : 0;
    return 100 * (double)(difference.after - difference.before) / (double)difference.before;
}
