#include "import/common/open_spans.h"

#include "core/base/arith.h"

/* An end gives up on a key after this many spans that fail its test, so that no input takes square
 * time. */
#define MAX_MISFITS 256

#define FIRST_BUCKET_COUNT 256
#define BUCKETS_PER_SPAN 4

/* One block holds a link for each key, then this, and then the caller's bytes. */
struct open_span {
    struct open_span *older, *newer;
    uint32_t key_count, block_bytes;
};

struct span_link {
    uint64_t key;
    struct open_span *span;
    struct span_link *older, **from;
};

static struct span_link *links_of(struct open_span *span)
{
    return (struct span_link *)span - span->key_count;
}

static struct span_link **bucket_of(const struct open_spans *spans, uint64_t key)
{
    return &spans->buckets.items[hash_combine(key, 0) & (spans->buckets.count - 1)];
}

static void add_to_buckets(struct open_spans *spans, struct open_span *span)
{
    for (struct span_link *link = links_of(span); link < (struct span_link *)span; link++) {
        link->from = bucket_of(spans, link->key);
        link->older = *link->from;
        if (link->older)
            link->older->from = &link->older;
        *link->from = link;
    }
}

static void grow(struct open_spans *spans)
{
    const size_t count = MAX(2 * spans->buckets.count, FIRST_BUCKET_COUNT);
    ARRAY_CLEAR(&spans->buckets);
    ARRAY_RESIZE(&spans->buckets, count);
    for (struct open_span *span = spans->oldest; span; span = span->newer)
        add_to_buckets(spans, span);
}

struct span_keys span_keys_by_owner(const struct writer *writer, uint64_t key, owner_id owner)
{
    const uint64_t pid = (uint64_t)writer_pid(writer, owner);
    return (struct span_keys){
        3, {span_key_with(key, SAME_THREAD, owner), span_key_with(key, SAME_PROCESS, pid), key}};
}

void *open_spans_add(struct open_spans *spans, struct span_keys keys, size_t bytes)
{
    if (spans->count++ == spans->buckets.count / BUCKETS_PER_SPAN)
        grow(spans);
    bytes += keys.count * sizeof(struct span_link) + sizeof(struct open_span);
    spans->bytes += bytes;
    struct span_link *links = xcalloc(1, bytes);
    struct open_span *span = (struct open_span *)(links + keys.count);
    *span = (struct open_span){spans->newest, NULL, (uint32_t)keys.count, (uint32_t)bytes};
    *(span->older ? &span->older->newer : &spans->oldest) = span;
    spans->newest = span;
    for (size_t i = 0; i < keys.count; i++)
        links[i] = (struct span_link){keys.items[i], span};
    add_to_buckets(spans, span);
    return span + 1;
}

static const struct span_link *first_fit(const struct span_link *link, uint64_t key,
                                         span_test *fits, const void *end)
{
    for (int misfits = 0; link && misfits < MAX_MISFITS; link = link->older) {
        if (link->key != key)
            continue;
        if (!fits || fits(link->span + 1, end))
            return link;
        misfits++;
    }
    return NULL;
}

void *open_spans_find(const struct open_spans *spans, struct span_keys keys, span_test *fits,
                      const void *end, bool *has_rival)
{
    for (size_t i = 0; spans->count && i < keys.count; i++) {
        const uint64_t key = keys.items[i];
        const struct span_link *link = first_fit(*bucket_of(spans, key), key, fits, end);
        if (link && has_rival)
            *has_rival = first_fit(link->older, key, fits, end) != NULL;
        if (link)
            return link->span + 1;
    }
    return NULL;
}

void *open_spans_first(const struct open_spans *spans)
{
    return spans->oldest ? spans->oldest + 1 : NULL;
}

void *open_spans_next(const void *span)
{
    struct open_span *newer = ((const struct open_span *)span - 1)->newer;
    return newer ? newer + 1 : NULL;
}

void open_spans_remove(struct open_spans *spans, void *span)
{
    struct open_span *header = (struct open_span *)span - 1;
    *(header->older ? &header->older->newer : &spans->oldest) = header->newer;
    *(header->newer ? &header->newer->older : &spans->newest) = header->older;
    for (struct span_link *link = links_of(header); link < (struct span_link *)header; link++) {
        *link->from = link->older;
        if (link->older)
            link->older->from = link->from;
    }
    spans->count--;
    spans->bytes -= header->block_bytes;
    free(links_of(header));
}

void open_spans_clear(struct open_spans *spans)
{
    for (struct open_span *span = spans->oldest, *newer; span; span = newer) {
        newer = span->newer;
        free(links_of(span));
    }
    ARRAY_CLEAR(&spans->buckets);
    *spans = (struct open_spans){0};
}

void warn_of_ambiguous_signpost(struct writer *writer, string_id name)
{
    writer_warn(
        writer, "signposts-ambiguous",
        "signposts of one name and id overlap, the first of \"%.*s\", so their lengths may be "
        "wrong: each end was given to the latest beginning. Give each an id of its own",
        TEXT_ARGS(writer_name_text(writer, name)));
}
