/* A mark is an event reduced to what drawing and summing need.
 *
 * Event tables hold rows in the order that they arrived. Marks are their index by lane and time,
 * packed into blobs that decode some twenty times faster than SQLite steps through rows. */
#ifndef CORE_INDEX_MARK_H
#define CORE_INDEX_MARK_H

#include "core/base/bytes.h"
#include "core/model/model.h"

enum mark_shape {
    MARK_SPAN,  /* each nanosecond of it counts `weight` */
    MARK_POINT, /* counts `weight` once */
    MARK_STUB,  /* a point, for a signpost that never ended */
    MARK_LEVEL, /* a counter holds `level` for the duration */
};

struct mark {
    int64_t start_ns;
    int64_t duration_ns; /* 0 for points and stubs */
    union {
        int64_t weight;
        double level;
    };
    lane_id lane; /* where the event lives, even when a group shows it */
    event_id event;
    uint32_t label; /* its meaning follows the lane's kind */
    uint8_t shape;  /* enum mark_shape */
    uint8_t state;  /* enum state */
    uint8_t tint;   /* enum tint */
    bool is_open;   /* in a stream, it has not ended yet; never stored */
};

struct marks {
    struct mark *items;
    size_t count, capacity;
};

static inline int64_t mark_end(const struct mark *mark)
{
    return mark->start_ns + mark->duration_ns;
}

static inline struct range mark_range(const struct mark *mark)
{
    return (struct range){mark->start_ns, mark_end(mark)};
}

static inline bool mark_touches(const struct mark *mark, struct range range)
{
    return mark->start_ns < range.end_ns &&
           (mark->start_ns >= range.start_ns || mark_end(mark) > range.start_ns);
}

static inline bool mark_is_same_event(const struct mark *a, const struct mark *b)
{
    return a->lane == b->lane && a->event == b->event;
}

/* Time order. Of two that start together the longer comes first, so parents precede children. */
static inline bool mark_precedes(const struct mark *a, const struct mark *b)
{
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns;
    if (a->duration_ns != b->duration_ns)
        return a->duration_ns > b->duration_ns;
    return a->event != b->event ? a->event < b->event : a->lane < b->lane;
}

/* The same order, for qsort(). */
int mark_compare(const void *a, const void *b);

/* Quick if they are in that order already. */
void marks_sort(struct marks *marks);

/* Writes how `mark` differs from `*previous`, and then makes it the previous one. */
void mark_encode(struct buffer *out, struct mark *previous, const struct mark *mark);

/* Turns `*mark`, the previous one, into the next. False if the bytes are damaged. */
bool mark_decode(struct bytes *in, struct mark *mark);

#endif
