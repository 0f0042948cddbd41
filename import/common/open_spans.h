/* Matches ends to beginnings: the spans that have begun wait here until they end.
 *
 * Formats differ in how well they say what belongs together, so a span waits under several keys,
 * from the narrowest to the widest, such as its id on its thread and then its id alone. An end
 * finds the latest span under the first of its own keys that has any. Memory follows how many are
 * open at once, and time does not. */
#ifndef IMPORT_COMMON_OPEN_SPANS_H
#define IMPORT_COMMON_OPEN_SPANS_H

#include "core/base/hash.h"
#include "core/write/writer.h"

/* For the spans of a kernel's trace, where the oldest makes way for one more. */
#define MAX_OPEN_SPANS 65536

struct span_keys {
    size_t count;
    uint64_t items[4];
};

#define ONLY_KEY(key) ((struct span_keys){1, {key}})

enum span_trait {
    SAME_THREAD,
    SAME_PROCESS,
    SAME_NAME,
    SAME_ARGUMENT,
};

/* The narrower key of the spans that also share a trait. */
static inline uint64_t span_key_with(uint64_t key, enum span_trait trait, uint64_t value)
{
    return hash_combine(hash_combine(key, trait), value);
}

/* The usual order: at best on the same thread, or else in the same process, or else anywhere. */
struct span_keys span_keys_by_owner(const struct writer *writer, uint64_t key, owner_id owner);

/* A zeroed set is empty. */
struct open_spans {
    size_t count, bytes;
    struct open_span *oldest, *newest;
    ARRAY(struct span_link *) buckets; /* each leads from newer to older */
};

/* Returns zeroed room for what the caller knows of the span. That stays in place until it is
 * removed, and stands for the span in the other functions. */
void *open_spans_add(struct open_spans *spans, struct span_keys keys, size_t bytes);

/* For what a key cannot say: whether the end may close the span. */
typedef bool span_test(const void *span, const void *end);

/* The span that an end closes, or NULL. `*has_rival` tells whether another would do as well. Both
 * that and `fits` may be NULL. */
void *open_spans_find(const struct open_spans *spans, struct span_keys keys, span_test *fits,
                      const void *end, bool *has_rival);

/* The oldest, and the one that began after another. NULL if there is none. */
void *open_spans_first(const struct open_spans *spans);
void *open_spans_next(const void *span);

void open_spans_remove(struct open_spans *spans, void *span);
void open_spans_clear(struct open_spans *spans);

/* For a signpost whose end had a rival. */
void warn_of_ambiguous_signpost(struct writer *writer, string_id name);

#endif
