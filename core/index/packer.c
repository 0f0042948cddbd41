#include "core/index/packer.h"

#include "core/base/arith.h"
#include "core/index/pyramid.h"

#define MARKS_PER_REPORT 65536

/* A growing track looks for new pages only every few chunks. */
#define CHUNKS_PER_STEP 12

struct packed_row {
    struct track_writer track;
    int64_t latest_start_ns;

    /* For streams. */
    struct mark open;       /* if it says that it is */
    int64_t paged_until_ns; /* the pages that end by then are stored */
    size_t paged_step;
};

enum packing packing_for(enum lane_kind kind)
{
    return kind == LANE_COUNTER ? PACK_LEVELS : kind == LANE_LOAD ? PACK_LOAD : PACK_ROWS;
}

static size_t free_row(struct packer *packer, int64_t time_ns)
{
    const struct packed_row *rows = packer->rows.items;
    size_t row = 0;
    while (row < packer->rows.count && row + 1 < MAX_TRACKS_PER_LANE &&
           (rows[row].track.latest_end_ns > time_ns || rows[row].open.is_open))
        row++;
    if (row == packer->rows.count)
        ARRAY_PUSH(&packer->rows, (struct packed_row){{{packer->db, packer->lane, (int)row}}});
    return row;
}

/* The last row is shared, and must stay in order all the same. So it takes no open marks, and one
 * that comes to it late loses its beginning until the stream has ended. */
static void draw(void *context, const struct mark *given)
{
    struct packer *packer = context;
    struct mark mark = *given;
    if (packer->echo)
        ARRAY_PUSH(packer->echo, mark);
    const size_t position = free_row(packer, mark.start_ns);
    struct packed_row *row = &packer->rows.items[position];
    if (mark.is_open) {
        if (position + 1 < MAX_TRACKS_PER_LANE)
            row->open = mark;
        return;
    }
    if (mark.start_ns < row->latest_start_ns) {
        mark.duration_ns = MAX(mark_end(&mark) - row->latest_start_ns, 0);
        mark.start_ns = row->latest_start_ns;
    }
    track_writer_add(&row->track, &mark);
    row->latest_start_ns = mark.start_ns;
    packer->mark_count++;
}

static void draw_held(struct packer *packer, int64_t gap_ns)
{
    struct mark *held = &packer->held;
    if (packer->packing == PACK_LEVELS) {
        held->duration_ns = gap_ns;
    } else {
        const int64_t most_rounds = held->state == STATE_RUNNING ? LONGEST_RUNNING_GAP_IN_ROUNDS
                                                                 : LONGEST_WAITING_GAP_IN_ROUNDS;
        if (held->weight)
            held->weight = gap_ns <= most_rounds * packer->sample_ns ? gap_ns : packer->sample_ns;
        if (state_uses_cpu(held->state))
            packer->busy = saturating_add(packer->busy, held->weight);
    }
    draw(packer, held);
}

/* One that comes after a later one is left out until the stream has ended. */
static void hold(struct packer *packer, const struct mark *mark)
{
    if (packer->is_holding && mark->start_ns < packer->held.start_ns)
        return;
    if (packer->is_holding)
        draw_held(packer, mark->start_ns - packer->held.start_ns);
    if (packer->packing == PACK_LEVELS) {
        packer->low = packer->is_holding ? MIN(packer->low, mark->level) : mark->level;
        packer->high = packer->is_holding ? MAX(packer->high, mark->level) : mark->level;
    }
    packer->held = *mark;
    packer->is_holding = true;
}

static struct sweep *sweep_of(struct packer *packer)
{
    if (!packer->sweep.put)
        sweep_init(&packer->sweep, packer->lane, draw, packer);
    return &packer->sweep;
}

void packer_add(struct packer *packer, const struct mark *mark)
{
    if (packer->packing == PACK_ROWS)
        draw(packer, mark);
    else if (packer->packing == PACK_LOAD)
        sweep_add(sweep_of(packer), mark, packer->sample_ns);
    else
        hold(packer, mark);
}

static void describe(const struct packer *packer, struct lane *lane)
{
    lane->track_count = (int)packer->rows.count;
    lane->mark_count = packer->mark_count;
    ARRAY_EACH (const struct packed_row, row, &packer->rows)
        lane->mark_count += row->open.is_open;
    lane->drawn_from = lane->mark_count ? lane->id : 0;
    if (packer->packing == PACK_LEVELS) {
        lane->low = packer->low;
        lane->high = packer->high;
    } else if (packer->packing == PACK_ROUNDS) {
        lane->busy = packer->busy;
    }
}

/* Of a lane's spans with one start and length, the last row is the outermost, since rows are
 * written as they end. So they wait in `ties`, and are packed from the last. */
static void add_ties(struct packer *packer, struct marks *ties)
{
    while (ties->count)
        packer_add(packer, &ties->items[--ties->count]);
}

/* The last track is shared, and must keep the order of marks, so ties stop short of it. */
static bool joins_ties(const struct packer *packer, const struct marks *ties,
                       const struct mark *mark)
{
    const struct mark *tie = ties->items;
    return ties->count && mark->duration_ns > 0 && mark->lane == tie->lane &&
           mark->start_ns == tie->start_ns && mark->duration_ns == tie->duration_ns &&
           packer->rows.count + ties->count < MAX_TRACKS_PER_LANE;
}

bool packer_pack_all(struct packer *packer, struct merge *marks, int64_t end_ns, struct lane *lane,
                     const struct progress *progress)
{
    bool goes_on = true;
    const struct mark *mark;
    struct marks ties = {0};
    marks->is_cpu_only = packer->packing == PACK_LOAD;
    for (int64_t count = 1; goes_on && (mark = merge_next(marks)); count++) {
        if (!joins_ties(packer, &ties, mark))
            add_ties(packer, &ties);
        if (lane->kind == LANE_INTERVALS)
            ARRAY_PUSH(&ties, *mark);
        else
            packer_add(packer, mark);
        goes_on =
            count % MARKS_PER_REPORT || progress_report(progress, "Indexing", FRACTION_UNKNOWN);
    }
    add_ties(packer, &ties);
    ARRAY_CLEAR(&ties);
    const struct mark *last = &packer->held;
    if (packer->packing == PACK_LOAD)
        sweep_advance(sweep_of(packer), ALL_TIME.end_ns);
    else if (packer->is_holding && packer->packing == PACK_ROUNDS)
        draw_held(packer, packer->sample_ns);
    else if (packer->is_holding)
        draw_held(packer, last->duration_ns ? last->duration_ns : MAX(end_ns - last->start_ns, 0));

    describe(packer, lane);
    packer_flush(packer);
    packer_clear(packer);
    return goes_on;
}

static void draw_as_open(struct packer *packer, struct mark mark, int64_t now_ns)
{
    mark.duration_ns = now_ns - mark.start_ns;
    mark.is_open = true;
    draw(packer, &mark);
}

void packer_catch_up(struct packer *packer, int64_t now_ns, struct lane *lane)
{
    if (packer->packing == PACK_LOAD)
        sweep_advance(sweep_of(packer), now_ns);
    if (packer->sweep.stretch.weight)
        draw_as_open(packer, packer->sweep.stretch, now_ns);
    else if (packer->is_holding)
        draw_as_open(packer, packer->held, now_ns);
    describe(packer, lane);
}

static void extend_pyramid(struct packed_row *row)
{
    const struct chunk_spans *chunks = &row->track.stored;
    const size_t step = chunks->count / CHUNKS_PER_STEP;
    if (row->paged_step == step)
        return;
    const struct range ends = {row->paged_until_ns, chunk_spans_settled_ns(chunks)};
    pyramid_extend(row->track.track, chunks, ends, PYRAMID_COARSE);
    row->paged_until_ns = ends.end_ns;
    row->paged_step = step;
}

void packer_add_pages(struct packer *packer)
{
    ARRAY_EACH (struct packed_row, row, &packer->rows)
        extend_pyramid(row);
}

void packer_end_round(struct packer *packer, struct tail *tail)
{
    ARRAY_EACH (struct packed_row, row, &packer->rows) {
        track_writer_show(&row->track, row->open.is_open ? &row->open : NULL, tail);
        row->open.is_open = false;
    }
}

void packer_flush(struct packer *packer)
{
    ARRAY_EACH (struct packed_row, row, &packer->rows)
        track_writer_flush(&row->track);
}

void packer_clear(struct packer *packer)
{
    ARRAY_EACH (struct packed_row, row, &packer->rows)
        track_writer_clear(&row->track);
    ARRAY_CLEAR(&packer->rows);
    sweep_clear(&packer->sweep);
}
