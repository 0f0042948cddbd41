#include "import/common/repeats.h"

#include "core/base/external_sort.h"

#define CACHE_BYTES ((size_t)8 << 20)

struct seen_row {
    uint64_t fingerprint;
    uint32_t moment;     /* the time, coarse and wrapping: it only keeps neighbours together */
    uint32_t matched_by; /* the latest source that has repeated this row */
};

/* Offsets in `rows`. */
struct row_range {
    uint64_t start, end;
};

struct seen_kind {
    ARRAY(struct row_range) sorted; /* each is under half as long as the one before */
    struct row_range latest;        /* the new rows of the latest source, as they came */
};

void repeats_init(struct repeats *repeats, struct error *error)
{
    *repeats = (struct repeats){0};
    spill_array_init(&repeats->rows, CACHE_BYTES, error);
}

void repeats_clear(struct repeats *repeats)
{
    spill_array_clear(&repeats->rows);
    interner_clear(&repeats->kind_names);
    ARRAY_EACH (struct seen_kind, kind, &repeats->kinds)
        ARRAY_CLEAR(&kind->sorted);
    ARRAY_CLEAR(&repeats->kinds);
}

/* Valid until the next call. */
static struct seen_row *row_at(struct repeats *repeats, uint64_t offset, bool will_change)
{
    return spill_array_at(&repeats->rows, offset, will_change);
}

static uint64_t length_of(struct row_range range)
{
    return range.end - range.start;
}

static void add_to_sort(struct repeats *repeats, struct row_range range, struct external_sort *sort)
{
    for (; range.start < range.end; range.start += sizeof(struct seen_row)) {
        const struct seen_row *row = row_at(repeats, range.start, false);
        external_sort_add(sort, (struct order_key){row->moment, row->fingerprint}, row, NO_TEXT);
    }
}

/* Ranges of a like length are merged, so that many sources leave few to search. */
static void sort_latest(struct repeats *repeats, struct seen_kind *kind)
{
    struct external_sort sort;
    external_sort_init(&sort, sizeof(struct seen_row), repeats->rows.file.error);
    add_to_sort(repeats, kind->latest, &sort);
    while (kind->sorted.count && length_of(kind->sorted.items[kind->sorted.count - 1]) <=
                                     2 * (uint64_t)sort.count * sizeof(struct seen_row))
        add_to_sort(repeats, kind->sorted.items[--kind->sorted.count], &sort);
    const uint64_t start = repeats->rows.length;
    for (struct seen_row row; external_sort_take(&sort, &row, NULL);)
        spill_array_append(&repeats->rows, KEY_OF(row));
    ARRAY_PUSH(&kind->sorted, (struct row_range){start, repeats->rows.length});
}

void repeats_begin_source(struct repeats *repeats, const char *kind)
{
    const uint32_t number = interner_add(&repeats->kind_names, text_of(kind), NULL);
    ARRAY_RESIZE(&repeats->kinds, repeats->kind_names.ends.count);
    repeats->kind = &repeats->kinds.items[number - 1];
    if (length_of(repeats->kind->latest))
        sort_latest(repeats, repeats->kind);
    repeats->kind->latest = (struct row_range){repeats->rows.length, repeats->rows.length};
    repeats->source++;
}

/* Twins are matched from the first on, so those that this source has used up come before the rest.
 */
static bool precedes(const struct seen_row *seen, const struct seen_row *row)
{
    return seen->moment != row->moment             ? seen->moment < row->moment
           : seen->fingerprint != row->fingerprint ? seen->fingerprint < row->fingerprint
                                                   : seen->matched_by == row->matched_by;
}

/* Uses up a row of the range that is like this one, if any is left. */
static bool match(struct repeats *repeats, struct row_range range, const struct seen_row *row)
{
    for (uint64_t count = length_of(range) / sizeof *row; count; count /= 2) {
        const uint64_t middle = range.start + count / 2 * sizeof *row;
        if (precedes(row_at(repeats, middle, false), row)) {
            range.start = middle + sizeof *row;
            count--;
        }
    }
    const struct seen_row *seen = length_of(range) ? row_at(repeats, range.start, false) : NULL;
    if (!seen || seen->moment != row->moment || seen->fingerprint != row->fingerprint)
        return false;
    *row_at(repeats, range.start, true) = *row;
    return true;
}

bool repeats_is_new(struct repeats *repeats, int64_t time_ns, uint64_t fingerprint)
{
    const struct seen_row row = {hash_combine(fingerprint, (uint64_t)time_ns),
                                 (uint32_t)((uint64_t)time_ns >> 10), repeats->source};
    ARRAY_EACH (const struct row_range, range, &repeats->kind->sorted)
        if (match(repeats, *range, &row))
            return false;
    *row_at(repeats, repeats->rows.length, true) = row;
    repeats->kind->latest.end = repeats->rows.length += sizeof row;
    return true;
}
