#include "import/record/event_filter.h"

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

struct filter_rule {
    unsigned kinds; /* any of which needs it */
    struct event_pattern pattern;
    bool is_for_any_process;
};

/* What import/kdebug/ makes something of, the commonest first. */
static const struct filter_rule known_rules[] = {
    {EVENTS_BIT(CALLS), FAMILY(0x040C)},                   /* BSD */
    {EVENTS_BIT(CALLS), FAMILY(0x010C)},                   /* Mach traps */
    {EVENTS_BIT(STATES), EVENT(0x01400000), ANY_PROCESS},  /* switch */
    {EVENTS_BIT(STATES), EVENT(0x01400008), ANY_PROCESS},  /* hand-off */
    {EVENTS_BIT(STATES), EVENT(0x01400018), ANY_PROCESS},  /* wake-up */
    {EVENTS_BIT(STATES), EVENT(0x01400024), ANY_PROCESS},  /* idle */
    {EVENTS_BIT(STATES), EVENT(0x0140003C), ANY_PROCESS},  /* block */
    {EVENTS_BIT(STATES), EVENT(0x01400080), ANY_PROCESS},  /* dispatch */
    {EVENTS_BIT(STATES), EVENT(0x01050000), ANY_PROCESS},  /* interrupt */
    {EVENTS_WITH_STACKS, EVENT(0x25000000)},               /* a sample's bounds */
    {EVENTS_WITH_STACKS, EVENT(0x25010004)},               /* its thread */
    {EVENTS_WITH_STACKS, FAMILY(0x2502)},                  /* its stacks */
    {EVENTS_BIT(SAMPLES), EVENT(0x25030000), ANY_PROCESS}, /* the timer, with its period */
    {EVENTS_BIT(SAMPLES), EVENT(0x25030008)},              /* the timer's handler */
    {EVENTS_BIT(WAITS), EVENT(0x25090004)},                /* the next sample is of a wait */
    {EVENTS_BIT(FAULTS), EVENT(0x01300008)},
    {EVENTS_BIT(FAULTS), FAMILY(0x0132)},                    /* the exact address */
    {EVENTS_BIT(CALLS), EVENT(0x03010090)},                  /* a path */
    {EVENTS_BIT(CALLS), EVENT(0x0301009C)},                  /* likewise */
    {EVENTS_BIT(DISK), FAMILY(0x0302), ANY_PROCESS},         /* a transfer ends on any thread */
    {EVENTS_BIT(DYLD) | EVENTS_WITH_STACKS, FAMILY(0x1F05)}, /* images, which frames lie in */
    {EVENTS_BIT(DYLD), FAMILY(0x1F07)},                      /* launch */
    {EVENTS_BIT(DYLD), FAMILY(0x1F08)},                      /* dlopen() and its kin */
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

void event_filter_keep_kinds(struct event_filter *filter, unsigned kinds)
{
    for (size_t i = 0; i < COUNT_OF(known_rules); i++)
        if (!known_rules[i].kinds || known_rules[i].kinds & kinds)
            ARRAY_PUSH(&filter->rules, known_rules[i]);
}

/* A START is kept with its END, though a pattern names only one. */
void event_filter_keep_patterns(struct event_filter *filter, const struct event_patterns *patterns)
{
    ARRAY_EACH (const struct event_pattern, pattern, patterns)
        ARRAY_PUSH(&filter->rules,
                   (struct filter_rule){
                       .pattern = {pattern->mask & EVENT_MASK, pattern->debugid & EVENT_MASK}});
}

void event_filter_set_target(struct event_filter *filter, int pid, bool follows_children)
{
    filter->has_target = true;
    filter->follows_children = follows_children;
    map_put(&filter->processes, (uint64_t)pid, PROCESS_SEEN | PROCESS_OF_TARGET);
}

void event_filter_exclude(struct event_filter *filter, int pid)
{
    map_put(&filter->excluded_pids, (uint64_t)pid, 1);
}

static void shun_if_due(struct event_filter *filter, uint64_t tid, uint64_t pid)
{
    if (map_get(&filter->excluded_pids, pid))
        map_put(&filter->excluded_threads, tid, 1);
}

void event_filter_fill_types(const struct event_filter *filter, struct type_filter *types)
{
    for (uint32_t family = 0; family <= UINT16_MAX; family++) {
        /* The recorder's own sleep is logged by the scheduler, which shows that tracing is on. */
        bool is_needed = family == FAMILY_SCHEDULER;
        ARRAY_EACH (const struct filter_rule, rule, &filter->rules)
            is_needed |=
                !((family << 16 ^ rule->pattern.debugid) & rule->pattern.mask & FAMILY_MASK);
        types->bits[family / 8] |= (uint8_t)(is_needed << family % 8);
    }
}

void event_filter_add_threads(struct event_filter *filter, const struct kernel_threads *threads,
                              bool is_first)
{
    ARRAY_EACH (const struct kernel_thread, thread, threads) {
        const uint64_t pid = (uint64_t)kernel_thread_pid(thread);
        const uint32_t known = map_get(&filter->processes, pid);
        shun_if_due(filter, thread->tid, pid);
        if (known & PROCESS_OF_TARGET)
            map_put(&filter->target_threads, thread->tid, 1);
        else if (!known && is_first)
            map_put(&filter->processes, pid, PROCESS_SEEN);
    }
}

/* The first thread of a process is made by its parent. Later ones can be made by anybody. */
static void meet_new_thread(struct event_filter *filter, const struct kernel_record *record)
{
    const uint64_t tid = record->args[0], pid = record->args[1];
    const uint32_t serial = (uint32_t)record->args[3] << SERIAL_SHIFT;
    const uint32_t known = map_get(&filter->processes, pid);
    const bool is_for_exec = record->args[2];
    const bool is_new_process =
        !known || (!is_for_exec && known >> SERIAL_SHIFT && (known ^ serial) >> SERIAL_SHIFT);
    const bool is_of_target =
        is_new_process ? filter->follows_children && map_get(&filter->target_threads, record->tid)
                       : known & PROCESS_OF_TARGET;
    if (is_new_process || !is_for_exec)
        map_put(&filter->processes, pid,
                serial | PROCESS_SEEN | (is_of_target ? PROCESS_OF_TARGET : 0));
    if (is_of_target)
        map_put(&filter->target_threads, tid, 1);
    shun_if_due(filter, tid, pid);
}

bool event_filter_is_of_target(const struct event_filter *filter, uint64_t pid)
{
    return map_get(&filter->processes, pid) & PROCESS_OF_TARGET;
}

static bool keeps(const struct event_filter *filter, const struct kernel_record *record)
{
    ARRAY_EACH (const struct filter_rule, rule, &filter->rules)
        if ((record->debugid & rule->pattern.mask) == rule->pattern.debugid)
            return rule->is_for_any_process ||
                   (filter->has_target ? map_get(&filter->target_threads, record->tid)
                                       : !map_get(&filter->excluded_threads, record->tid));
    return false;
}

size_t event_filter_apply(struct event_filter *filter, struct kernel_record *records, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const struct kernel_record *record = &records[i];
        const uint32_t event = debugid_event(record->debugid);
        if (event == EVENT_NEW_THREAD)
            meet_new_thread(filter, record);
        else if (event == EVENT_EXEC && event_filter_is_of_target(filter, record->args[0]))
            map_put(&filter->target_threads, record->tid, 1);
        if (keeps(filter, record))
            records[kept++] = *record;
    }
    return kept;
}

void event_filter_clear(struct event_filter *filter)
{
    ARRAY_CLEAR(&filter->rules);
    map_clear(&filter->processes);
    map_clear(&filter->target_threads);
    map_clear(&filter->excluded_pids);
    map_clear(&filter->excluded_threads);
}
