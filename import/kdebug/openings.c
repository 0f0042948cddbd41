#include "import/kdebug/openings.h"

#include "core/base/arith.h"
#include "core/base/hash.h"

#define BUCKET_COUNT 8192
#define MAX_RIVALS_SEEN 256

static size_t bucket_of(uint64_t key)
{
    return hash_text(KEY_OF(key)) % BUCKET_COUNT;
}

void openings_add(struct openings *openings, uint64_t key, struct opening *item)
{
    if (!openings->buckets)
        openings->buckets = xcalloc(BUCKET_COUNT, sizeof *openings->buckets);
    const size_t bucket = bucket_of(key);
    *item = (struct opening){openings->buckets[bucket], key};
    openings->buckets[bucket] = item;
    openings->first_used = openings->count++ ? MIN(openings->first_used, bucket) : bucket;
}

const void *openings_find(const struct openings *openings, uint64_t key)
{
    const struct opening *item = openings->count ? openings->buckets[bucket_of(key)] : NULL;
    while (item && item->key != key)
        item = item->older;
    return item;
}

const void *openings_next(const struct openings *openings, const void *item)
{
    const struct opening *before = item;
    if (before && before->older)
        return before->older;
    size_t bucket = before ? bucket_of(before->key) + 1 : openings->first_used;
    for (; openings->count && bucket < BUCKET_COUNT; bucket++)
        if (openings->buckets[bucket])
            return openings->buckets[bucket];
    return NULL;
}

static void *unlink_item(struct openings *openings, struct opening **link)
{
    struct opening *item = *link;
    *link = item->older;
    openings->count--;
    return item;
}

void *openings_take(struct openings *openings, uint64_t key, fit_function *fit, const void *end)
{
    if (!openings->count)
        return NULL;
    struct opening **best = NULL;
    int best_fit = FIT_NONE;
    for (struct opening **link = &openings->buckets[bucket_of(key)];
         *link && best_fit < FIT_PERFECT; link = &(*link)->older) {
        const int this_fit = (*link)->key != key ? FIT_NONE : fit ? fit(*link, end) : FIT_PERFECT;
        if (this_fit > best_fit) {
            best = link;
            best_fit = this_fit;
        }
    }
    return best ? unlink_item(openings, best) : NULL;
}

bool openings_have_fit(const struct openings *openings, uint64_t key, fit_function *fit,
                       const void *end, int wanted_fit)
{
    const struct opening *item = openings_find(openings, key);
    for (int seen = 0; item && seen < MAX_RIVALS_SEEN; item = item->older, seen++)
        if (item->key == key && fit(item, end) == wanted_fit)
            return true;
    return false;
}

void *openings_take_any(struct openings *openings)
{
    if (!openings->count)
        return NULL;
    while (!openings->buckets[openings->first_used])
        openings->first_used++;
    return unlink_item(openings, &openings->buckets[openings->first_used]);
}

void openings_clear(struct openings *openings)
{
    while (openings->count)
        free(openings_take_any(openings));
    free(openings->buckets);
    *openings = (struct openings){0};
}
