/* What is known about single mnemonics and words, in whichever schema they are. */
#include "import/instruments/tables/schemas.h"

#include "core/base/alloc.h"

const char *schema_counter_title(struct text name, enum lane_role *role)
{
    static const struct {
        const char *name, *title;
        bool is_key;
    } counters[] = {
        {"cpu-percent", "CPU", true},
        {"memory-physical-footprint", "Memory footprint", true},
        {"cpu-total-load", "CPU load", true},
        {"memory-physical-used", "Memory used", true},
        {"fps", "Frames per second", true},
        {"device-utilization", "GPU utilization", true},
        {"abstract-power", "Energy level", true},
        {"rx-bytes", "Received", true},
        {"tx-bytes", "Sent", true},
        {"bytes-in", "Received", true},
        {"bytes-out", "Sent", true},
        {"rx-packets", "Packets received"},
        {"tx-packets", "Packets sent"},
        {"packets-in", "Packets received"},
        {"packets-out", "Packets sent"},
        {"rx-dups", "Duplicates"},
        {"rx-ooo", "Out of order"},
        {"tx-retx", "Sent again"},
        {"current-allocated-size", "Allocated"},
        {"ALU Utilization", NULL, true},
        {"GPU Read Bandwidth", "Reads, GB/s", true},
        {"GPU Write Bandwidth", "Writes, GB/s", true},
    };
    *role = ROLE_PLAIN;
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        if (text_is(name, counters[i].name)) {
            *role = counters[i].is_key ? ROLE_KEY_COUNTER : ROLE_PLAIN;
            return counters[i].title;
        }
    }
    return NULL;
}

bool schema_is_identifier(const char *mnemonic)
{
    static const char *const identifiers[] = {
        "pid",
        "ppid",
        "pgid",
        "uid",
        "responsible-pid",
        "app-nap",
        "sandbox",
        "restricted",
        "recently-died",
        "sudden-termination",
        "preventing-sleep",
    };
    return TEXT_IS_ANY(text_of(mnemonic), identifiers);
}

enum tint tint_of_word(struct text word)
{
    static const char *const words[TINT_LIMIT] = {
        [TINT_BLUE] = "Blue Info Idle Suspended Continuation",
        [TINT_GREEN] = "Green Success Active Running",
        [TINT_PURPLE] = "Purple Low",
        [TINT_ORANGE] = "Orange Moderate Error Enqueued",
        [TINT_RED] = "Red High Fault Failure Critical",
    };
    for (enum tint tint = TINT_AUTO + 1; word.length && tint < TINT_LIMIT; tint++)
        if (is_among(word, words[tint]))
            return tint;
    return TINT_AUTO;
}

bool schema_is_statistic(const char *mnemonic)
{
    static const char *const words[] = {"min",     "minimum", "max",     "maximum", "avg",
                                        "average", "mean",    "median",  "rtt",     "jitter",
                                        "timeout", "allowed", "deadline"};
    for (const char *rest = mnemonic; *rest; rest += strspn(rest, "-_")) {
        const struct text word = {rest, strcspn(rest, "-_")};
        if (TEXT_IS_ANY(word, words))
            return true;
        rest += word.length;
    }
    return false;
}
