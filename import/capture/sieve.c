#include "import/capture/sieve.h"

#include "import/kdebug/record.h"

#define EVENT_NEW_THREAD 0x07000004
#define EVENT_EXEC 0x07000008
#define FAMILY_SCHEDULER 0x0140

#define FAMILY_MASK 0xFFFF0000
#define EVENT_MASK 0xFFFFFFFC
#define FAMILY(number)                        \
    {                                         \
        FAMILY_MASK, (uint32_t)(number) << 16 \
    }
#define EVENT(id)      \
    {                  \
        EVENT_MASK, id \
    }

#define ANY_PROCESS true

struct sieve_rule {
    unsigned kinds; /* any of which needs it */
    struct event_pattern pattern;
    bool is_for_any_process;
};

/* What import/kdebug/ makes something of, the commonest first. */
static const struct sieve_rule known_rules[] = {
    {EVENTS_BIT(CALLS), FAMILY(0x040C)},                   /* BSD */
    {EVENTS_BIT(CALLS), FAMILY(0x010C)},                   /* Mach traps */
    {EVENTS_BIT(STATES), EVENT(0x01400000), ANY_PROCESS},  /* switch */
    {EVENTS_BIT(STATES), EVENT(0x01400008), ANY_PROCESS},  /* hand-off */
    {EVENTS_BIT(STATES), EVENT(0x01400018), ANY_PROCESS},  /* wake-up */
    {EVENTS_BIT(STATES), EVENT(0x01400024), ANY_PROCESS},  /* idle */
    {EVENTS_BIT(STATES), EVENT(0x0140003C), ANY_PROCESS},  /* block */
    {EVENTS_BIT(STATES), EVENT(0x01400080), ANY_PROCESS},  /* dispatch */
    {EVENTS_BIT(STATES), EVENT(0x01050000), ANY_PROCESS},  /* interrupt */
    {EVENTS_BIT(SAMPLES), EVENT(0x25000000)},              /* a sample's bounds */
    {EVENTS_BIT(SAMPLES), EVENT(0x25010004)},              /* its thread */
    {EVENTS_BIT(SAMPLES), FAMILY(0x2502)},                 /* its stacks */
    {EVENTS_BIT(SAMPLES), EVENT(0x25030000), ANY_PROCESS}, /* the timer, with its period */
    {EVENTS_BIT(SAMPLES), EVENT(0x25030008)},              /* the timer's handler */
    {EVENTS_BIT(FAULTS), EVENT(0x01300008)},
    {EVENTS_BIT(FAULTS), FAMILY(0x0132)},                     /* the exact address */
    {EVENTS_BIT(CALLS), EVENT(0x03010090)},                   /* a path */
    {EVENTS_BIT(CALLS), EVENT(0x0301009C)},                   /* likewise */
    {EVENTS_BIT(DISK), FAMILY(0x0302), ANY_PROCESS},          /* a transfer ends on any thread */
    {EVENTS_BIT(DYLD) | EVENTS_BIT(SAMPLES), FAMILY(0x1F05)}, /* images, which frames lie in */
    {EVENTS_BIT(DYLD), FAMILY(0x1F07)},                       /* launch */
    {EVENTS_BIT(DYLD), FAMILY(0x1F08)},                       /* dlopen() and its kin */
    {EVENTS_BIT(SIGNPOSTS), FAMILY(0x210A)},
    {0, FAMILY(0x0700), ANY_PROCESS}, /* threads and processes, whatever is asked for */
    {0, FAMILY(0x0701), ANY_PROCESS}, /* their names, and strings */
    {0, EVENT(EVENT_LOST), ANY_PROCESS},
};

/* What is known of a pid: these bits, and above them the number that tells apart the processes that
 * have had it, or 0. */
enum {
    PROCESS_SEEN = 1,
    PROCESS_OF_TARGET = 2,
    SERIAL_SHIFT = 2,
};

void sieve_keep_kinds(struct sieve *sieve, unsigned kinds)
{
    for (size_t i = 0; i < COUNT_OF(known_rules); i++)
        if (!known_rules[i].kinds || known_rules[i].kinds & kinds)
            ARRAY_PUSH(&sieve->rules, known_rules[i]);
}

/* A START is kept with its END, though a pattern names only one. */
void sieve_keep_patterns(struct sieve *sieve, const struct event_patterns *patterns)
{
    ARRAY_EACH (const struct event_pattern, pattern, patterns)
        ARRAY_PUSH(&sieve->rules, (struct sieve_rule){.pattern = {pattern->mask & EVENT_MASK,
                                                                  pattern->debugid & EVENT_MASK}});
}

void sieve_set_target(struct sieve *sieve, int pid, bool follows_children)
{
    sieve->has_target = true;
    sieve->follows_children = follows_children;
    map_put(&sieve->processes, (uint64_t)pid, PROCESS_SEEN | PROCESS_OF_TARGET);
}

void sieve_shun(struct sieve *sieve, int pid)
{
    map_put(&sieve->shunned_pids, (uint64_t)pid, 1);
}

static void shun_if_due(struct sieve *sieve, uint64_t tid, uint64_t pid)
{
    if (map_get(&sieve->shunned_pids, pid))
        map_put(&sieve->shunned_threads, tid, 1);
}

void sieve_fill_filter(const struct sieve *sieve, struct type_filter *filter)
{
    for (uint32_t family = 0; family <= UINT16_MAX; family++) {
        /* The recorder's own sleep is logged by the scheduler, which shows that tracing is on. */
        bool is_needed = family == FAMILY_SCHEDULER;
        ARRAY_EACH (const struct sieve_rule, rule, &sieve->rules)
            is_needed |=
                !((family << 16 ^ rule->pattern.debugid) & rule->pattern.mask & FAMILY_MASK);
        filter->bits[family / 8] |= (uint8_t)(is_needed << family % 8);
    }
}

void sieve_meet(struct sieve *sieve, const struct kernel_threads *threads, bool is_first)
{
    ARRAY_EACH (const struct kernel_thread, thread, threads) {
        const uint64_t pid = (uint64_t)kernel_thread_pid(thread);
        const uint32_t known = map_get(&sieve->processes, pid);
        shun_if_due(sieve, thread->tid, pid);
        if (known & PROCESS_OF_TARGET)
            map_put(&sieve->target_threads, thread->tid, 1);
        else if (!known && is_first)
            map_put(&sieve->processes, pid, PROCESS_SEEN);
    }
}

/* The first thread of a process is made by its parent. Later ones can be made by anybody. */
static void meet_new_thread(struct sieve *sieve, const struct kernel_record *record)
{
    const uint64_t tid = record->args[0], pid = record->args[1];
    const uint32_t serial = (uint32_t)record->args[3] << SERIAL_SHIFT;
    const uint32_t known = map_get(&sieve->processes, pid);
    const bool is_for_exec = record->args[2];
    const bool is_new_process =
        !known || (!is_for_exec && known >> SERIAL_SHIFT && (known ^ serial) >> SERIAL_SHIFT);
    const bool is_of_target =
        is_new_process ? sieve->follows_children && map_get(&sieve->target_threads, record->tid)
                       : known & PROCESS_OF_TARGET;
    if (is_new_process || !is_for_exec)
        map_put(&sieve->processes, pid,
                serial | PROCESS_SEEN | (is_of_target ? PROCESS_OF_TARGET : 0));
    if (is_of_target)
        map_put(&sieve->target_threads, tid, 1);
    shun_if_due(sieve, tid, pid);
}

static bool keeps(const struct sieve *sieve, const struct kernel_record *record)
{
    ARRAY_EACH (const struct sieve_rule, rule, &sieve->rules)
        if ((record->debugid & rule->pattern.mask) == rule->pattern.debugid)
            return rule->is_for_any_process ||
                   (sieve->has_target ? map_get(&sieve->target_threads, record->tid)
                                      : !map_get(&sieve->shunned_threads, record->tid));
    return false;
}

size_t sieve_thin(struct sieve *sieve, struct kernel_record *records, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const struct kernel_record *record = &records[i];
        const uint32_t event = debugid_event(record->debugid);
        if (event == EVENT_NEW_THREAD)
            meet_new_thread(sieve, record);
        else if (event == EVENT_EXEC &&
                 map_get(&sieve->processes, record->args[0]) & PROCESS_OF_TARGET)
            map_put(&sieve->target_threads, record->tid, 1);
        if (keeps(sieve, record))
            records[kept++] = *record;
    }
    return kept;
}

void sieve_clear(struct sieve *sieve)
{
    ARRAY_CLEAR(&sieve->rules);
    map_clear(&sieve->processes);
    map_clear(&sieve->target_threads);
    map_clear(&sieve->shunned_pids);
    map_clear(&sieve->shunned_threads);
}
