#include "import/common/unfinished.h"

#include "core/base/arith.h"
#include "core/base/hash.h"

#define FIRST_BUCKET_COUNT 256

/* An end looks at no more beginnings of its key than this, so that no input takes square time. */
#define MAX_CANDIDATES 256

static struct beginning **bucket_of(const struct unfinished *set, uint64_t key)
{
    return &set->buckets.items[hash_combine(key, 0) & (set->buckets.count - 1)];
}

static void link_to_bucket(struct unfinished *set, struct beginning *beginning)
{
    struct beginning **bucket = bucket_of(set, beginning->entry.key);
    beginning->next_in_bucket = *bucket;
    beginning->link_in_bucket = bucket;
    if (*bucket)
        (*bucket)->link_in_bucket = &beginning->next_in_bucket;
    *bucket = beginning;
}

static void grow(struct unfinished *set)
{
    const size_t count = MAX(2 * set->buckets.count, FIRST_BUCKET_COUNT);
    ARRAY_CLEAR(&set->buckets);
    ARRAY_RESIZE(&set->buckets, count);
    for (struct beginning *beginning = set->oldest; beginning; beginning = beginning->newer)
        link_to_bucket(set, beginning);
}

void unfinished_add(struct unfinished *set, const struct entry *begin, int64_t pid,
                    struct text payload)
{
    if (set->count++ == set->buckets.count)
        grow(set);
    struct beginning *beginning = xrealloc(NULL, sizeof *beginning + payload.length, 1);
    *beginning = (struct beginning){*begin, pid, set->newest, .payload_bytes = payload.length};
    if (payload.length)
        memcpy(beginning->payload, payload.data, payload.length);
    set->bytes += sizeof *beginning + payload.length;
    *(set->newest ? &set->newest->newer : &set->oldest) = beginning;
    set->newest = beginning;
    link_to_bucket(set, beginning);
}

enum fit {
    FIT_NONE,
    FIT_LOOSE,
    FIT_PROCESS,
    FIT_THREAD,
};

static enum fit fit_of(const struct beginning *candidate, const struct entry *end, int64_t pid)
{
    const struct entry *begin = &candidate->entry;
    if (begin->time_ns > end->time_ns)
        return FIT_NONE;
    if (end->name && end->name != begin->name)
        return end->type == ENTRY_INTERVAL ? FIT_LOOSE : FIT_NONE;
    return begin->owner == end->owner ? FIT_THREAD
           : candidate->pid == pid    ? FIT_PROCESS
                                      : FIT_LOOSE;
}

struct beginning *unfinished_find(const struct unfinished *set, const struct entry *end,
                                  int64_t pid, bool *has_rival)
{
    struct beginning *best = NULL;
    enum fit best_fit = FIT_NONE;
    struct beginning *candidate = set->count ? *bucket_of(set, end->key) : NULL;
    *has_rival = false;
    for (int seen = 0; candidate && seen < MAX_CANDIDATES; candidate = candidate->next_in_bucket) {
        if (candidate->entry.key != end->key || candidate->entry.type != end->type)
            continue;
        seen++;
        const enum fit fit = fit_of(candidate, end, pid);
        if (fit && fit >= best_fit)
            *has_rival = fit == best_fit && end->type == ENTRY_SIGNPOST;
        if (fit > best_fit) {
            best = candidate;
            best_fit = fit;
        }
        if (best_fit == FIT_THREAD && (*has_rival || end->type != ENTRY_SIGNPOST))
            break;
    }
    return best;
}

void unfinished_remove(struct unfinished *set, struct beginning *beginning)
{
    *(beginning->older ? &beginning->older->newer : &set->oldest) = beginning->newer;
    *(beginning->newer ? &beginning->newer->older : &set->newest) = beginning->older;
    *beginning->link_in_bucket = beginning->next_in_bucket;
    if (beginning->next_in_bucket)
        beginning->next_in_bucket->link_in_bucket = beginning->link_in_bucket;
    set->count--;
    set->bytes -= sizeof *beginning + beginning->payload_bytes;
    free(beginning);
}

void unfinished_clear(struct unfinished *set)
{
    for (struct beginning *beginning = set->oldest, *newer; beginning; beginning = newer) {
        newer = beginning->newer;
        free(beginning);
    }
    ARRAY_CLEAR(&set->buckets);
    *set = (struct unfinished){0};
}
