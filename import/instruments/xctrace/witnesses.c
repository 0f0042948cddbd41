#include "import/instruments/xctrace/witnesses.h"

#include "core/base/arith.h"
#include "import/common/clocks.h"

/* A thread's samples in two documents are told to clash by this many from the start of each. */
#define KEPT_SAMPLE_COUNT 64
#define KEPT_SERIES_COUNT 256

/* The first samples of one thread in one schema. */
struct sample_series {
    uint64_t key;
    int64_t times_ns[KEPT_SAMPLE_COUNT];
    size_t count;
};

struct witness {
    char *name;
    int64_t start_unix_ns; /* of a table of contents' first run, or NO_TIME */
    int64_t exact_unix_ns; /* of the loaded run, or NO_TIME */
    struct map has_process;
    ARRAY(owner_id) processes;
    owner_id latest_owner;
    bool names_target; /* as samples and a table of contents do, unlike tables of the system */

    struct map series_positions; /* key -> position in `series`, from 1 */
    ARRAY(struct sample_series) series;
};

void witnesses_begin(struct witnesses *witnesses, const char *name)
{
    ARRAY_PUSH(&witnesses->list, (struct witness){xstrdup(name), NO_TIME, NO_TIME});
}

static struct witness *current(const struct witnesses *witnesses)
{
    return &witnesses->list.items[witnesses->list.count - 1];
}

static void see_process(struct witnesses *witnesses, int64_t pid)
{
    struct witness *witness = current(witnesses);
    /* The kernel's and launchd's are the same in every recording. */
    const owner_id process = pid > 1 ? writer_process(witnesses->writer, pid) : 0;
    if (process && !map_get(&witness->has_process, process)) {
        map_put(&witness->has_process, process, true);
        ARRAY_PUSH(&witness->processes, process);
    }
}

void witnesses_see_toc(struct witnesses *witnesses, const struct toc *toc)
{
    if (toc->runs.count)
        current(witnesses)->start_unix_ns = toc->runs.items->start_unix_ns;
    ARRAY_EACH (const struct toc_run, run, &toc->runs) {
        current(witnesses)->names_target |= run->target_pid != NO_PID;
        ARRAY_EACH (const struct toc_process, process, &run->processes)
            see_process(witnesses, process->pid);
    }
}

void witnesses_see_date(struct witnesses *witnesses, int64_t start_unix_ns)
{
    current(witnesses)->exact_unix_ns = start_unix_ns;
}

static void see_sample(struct witness *witness, uint64_t schema_hash, owner_id thread,
                       int64_t time_ns)
{
    witness->names_target = true;
    const uint64_t key = hash_combine(schema_hash, thread);
    uint32_t position = map_get(&witness->series_positions, key);
    if (!position && witness->series.count < KEPT_SERIES_COUNT) {
        ARRAY_PUSH(&witness->series, (struct sample_series){key});
        position = (uint32_t)witness->series.count;
        map_put(&witness->series_positions, key, position);
    }
    struct sample_series *series = position ? &witness->series.items[position - 1] : NULL;
    if (series && series->count < KEPT_SAMPLE_COUNT)
        series->times_ns[series->count++] = time_ns;
}

void witnesses_see_row(struct witnesses *witnesses, uint64_t sampled_schema,
                       const struct cell *cells, size_t count)
{
    struct witness *witness = current(witnesses);
    owner_id owner = 0;
    for (size_t i = 0; i < count && !owner; i++)
        owner = cells[i].owner;
    if (owner != witness->latest_owner)
        see_process(witnesses, writer_pid(witnesses->writer, owner));
    witness->latest_owner = owner;
    if (sampled_schema && count && cells[0].type == CELL_TIME)
        see_sample(witness, sampled_schema, owner, (int64_t)cells[0].number);
}

static bool are_strangers(const struct witness *a, const struct witness *b)
{
    ARRAY_EACH (const owner_id, process, &a->processes)
        if (map_get(&b->has_process, *process))
            return false;
    return a->processes.count && b->processes.count;
}

static bool have_namesakes(const struct writer *writer, const struct witness *a,
                           const struct witness *b)
{
    ARRAY_EACH (const owner_id, one, &a->processes) {
        const struct text name = writer_owner_name(writer, *one);
        ARRAY_EACH (const owner_id, other, &b->processes)
            if (name.length && text_equal(name, writer_owner_name(writer, *other)))
                return true;
    }
    return false;
}

/* Two recordings of one running process sample a thread over the same time, and never at once. */
static bool series_clash(const struct sample_series *a, const struct sample_series *b)
{
    if (a->count < 2 || b->count < 2)
        return false;
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++)
            if (a->times_ns[i] == b->times_ns[j])
                return false;
    return MAX(a->times_ns[0], b->times_ns[0]) <
           MIN(a->times_ns[a->count - 1], b->times_ns[b->count - 1]);
}

static bool samples_clash(const struct witness *a, const struct witness *b)
{
    ARRAY_EACH (const struct sample_series, series, &a->series) {
        const uint32_t position = map_get(&b->series_positions, series->key);
        if (position && series_clash(series, &b->series.items[position - 1]))
            return true;
    }
    return false;
}

/* Such as a table of contents that lists the processes of both. */
static bool have_go_between(const struct witnesses *witnesses, const struct witness *a,
                            const struct witness *b)
{
    ARRAY_EACH (const struct witness, other, &witnesses->list)
        if (other->processes.count && !are_strangers(a, other) && !are_strangers(b, other))
            return true;
    return false;
}

static const char *disagreement(const struct witnesses *witnesses, const struct witness *a,
                                const struct witness *b)
{
    if (a->start_unix_ns != NO_TIME && b->start_unix_ns != NO_TIME)
        return a->start_unix_ns == b->start_unix_ns ? NULL : "they began at different dates";
    if (a->exact_unix_ns != NO_TIME && b->exact_unix_ns != NO_TIME)
        return a->exact_unix_ns == b->exact_unix_ns ? NULL : "they began at different dates";
    if (!are_strangers(a, b))
        return samples_clash(a, b) ? "they hold different samples of one thread over the same time"
                                   : NULL;
    if (have_go_between(witnesses, a, b))
        return NULL;
    if (a->names_target && b->names_target)
        return "they have no process in common";
    return have_namesakes(witnesses->writer, a, b) ? "they are of different launches of one program"
                                                   : NULL;
}

bool witnesses_agree(const struct witnesses *witnesses, struct error *error)
{
    ARRAY_EACH (const struct witness, b, &witnesses->list) {
        for (const struct witness *a = witnesses->list.items; a < b; a++) {
            const char *reason = disagreement(witnesses, a, b);
            if (reason)
                return clocks_refuse(
                    a->name, strcmp(a->name, b->name) == 0 ? "a later export in it" : b->name,
                    reason, error);
        }
    }
    return true;
}

void witnesses_clear(struct witnesses *witnesses)
{
    ARRAY_EACH (struct witness, witness, &witnesses->list) {
        free(witness->name);
        map_clear(&witness->has_process);
        ARRAY_CLEAR(&witness->processes);
        map_clear(&witness->series_positions);
        ARRAY_CLEAR(&witness->series);
    }
    ARRAY_CLEAR(&witnesses->list);
}
