/* An encoded mark is one byte that says which fields differ from the previous mark, the distance
 * from that mark's end, and then those fields as varints, in the order of the bits. */
#include "core/index/mark.h"

#include "core/base/alloc.h"
#include "core/index/varint.h"

enum changed {
    CHANGED_LOOK = 1 << 0,
    CHANGED_DURATION = 1 << 1,
    CHANGED_WEIGHT = 1 << 2,
    CHANGED_LANE = 1 << 3,
    CHANGED_EVENT = 1 << 4, /* it is not simply the next */
    CHANGED_LABEL = 1 << 5,
};

int mark_compare(const void *a, const void *b)
{
    return mark_precedes(a, b) ? -1 : mark_precedes(b, a);
}

void marks_sort(struct marks *marks)
{
    size_t ordered = 1;
    while (ordered < marks->count &&
           !mark_precedes(&marks->items[ordered], &marks->items[ordered - 1]))
        ordered++;
    if (ordered < marks->count)
        ARRAY_SORT(marks, mark_compare);
}

static unsigned look_of(const struct mark *mark)
{
    return mark->state | (unsigned)mark->shape << 4 | (unsigned)mark->tint << 6;
}

void mark_encode(struct buffer *out, struct mark *previous, const struct mark *mark)
{
    char *const start = buffer_reserve(out, 1 + 7 * VARINT_MAX_BYTES);
    char *end = varint_put(start + 1, zigzag((uint64_t)(mark->start_ns - mark_end(previous))));
    unsigned changed = 0;
    if (look_of(mark) != look_of(previous)) {
        changed |= CHANGED_LOOK;
        end = varint_put(end, look_of(mark));
    }
    if (mark->duration_ns != previous->duration_ns) {
        changed |= CHANGED_DURATION;
        end = varint_put(end, (uint64_t)mark->duration_ns);
    }
    if (mark->weight != previous->weight) {
        changed |= CHANGED_WEIGHT;
        end = varint_put(end, mark->shape == MARK_LEVEL ? real_to_code(mark->level)
                                                        : (uint64_t)mark->weight);
    }
    if (mark->lane != previous->lane) {
        changed |= CHANGED_LANE;
        end = varint_put(end, mark->lane);
    }
    if (mark->event != previous->event + 1) {
        changed |= CHANGED_EVENT;
        end = varint_put(end, zigzag((uint64_t)mark->event - previous->event));
    }
    if (mark->label != previous->label) {
        changed |= CHANGED_LABEL;
        end = varint_put(end, mark->label);
    }
    *start = (char)changed;
    buffer_advance(out, (size_t)(end - start));
    *previous = *mark;
}

bool mark_decode(struct bytes *in, struct mark *mark)
{
    if (!in->left)
        return false;
    const uint8_t changed = *in->next;
    struct bytes bytes = {in->next + 1, in->left - 1}; /* a copy, which can stay in registers */
    const uint64_t start_ns = (uint64_t)mark_end(mark) + unzigzag(varint_get(&bytes));
    uint64_t duration_ns = (uint64_t)mark->duration_ns;
    if (changed & CHANGED_LOOK) {
        const uint64_t look = varint_get(&bytes);
        if ((look & 15) >= STATE_LIMIT || look >> 6 >= TINT_LIMIT)
            return false;
        mark->state = look & 15;
        mark->shape = look >> 4 & 3;
        mark->tint = (uint8_t)(look >> 6);
    }
    if (changed & CHANGED_DURATION)
        duration_ns = varint_get(&bytes);
    if (changed & CHANGED_WEIGHT) {
        if (mark->shape == MARK_LEVEL)
            mark->level = real_from_code(varint_get(&bytes));
        else
            mark->weight = (int64_t)varint_get(&bytes);
    }
    if (changed & CHANGED_LANE)
        mark->lane = (lane_id)varint_get(&bytes);
    mark->event += changed & CHANGED_EVENT ? (event_id)unzigzag(varint_get(&bytes)) : 1;
    if (changed & CHANGED_LABEL)
        mark->label = (uint32_t)varint_get(&bytes);
    in->next = bytes.next;
    in->left = bytes.left;
    if (bytes.failed || start_ns > TIME_LIMIT_NS || duration_ns > TIME_LIMIT_NS - start_ns)
        return false;
    mark->start_ns = (int64_t)start_ns;
    mark->duration_ns = (int64_t)duration_ns;
    return true;
}
