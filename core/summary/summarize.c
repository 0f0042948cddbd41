#include "core/summary/summarize.h"

#include "core/base/arith.h"
#include "core/summary/pyramid.h"

#define MARKS_PER_REPORT 65536

struct output {
    const struct summary_job *job;
    ARRAY(struct track_writer) rows;
    int64_t marks_read;
    int64_t marks_written;
    bool is_cancelled;
};

static const struct mark *next_mark(struct output *output)
{
    if (++output->marks_read % MARKS_PER_REPORT == 0 &&
        !progress_report(&output->job->progress, "Indexing", FRACTION_UNKNOWN)) {
        output->is_cancelled = true;
        return NULL;
    }
    return merge_next(output->job->marks);
}

static void put(struct output *output, size_t row, const struct mark *mark)
{
    if (row == output->rows.count) {
        const struct track track = {output->job->db, output->job->lane->id, (int)row};
        ARRAY_PUSH(&output->rows, (struct track_writer){.track = track});
    }
    track_writer_add(&output->rows.items[row], mark);
    output->marks_written++;
}

static bool finish(struct output *output)
{
    struct lane *lane = output->job->lane;
    lane->track_count = (int)output->rows.count;
    lane->mark_count = output->marks_written;
    lane->drawn_from = output->marks_written ? lane->id : 0;
    ARRAY_EACH (struct track_writer, row, &output->rows) {
        track_writer_flush(row);
        if (!output->is_cancelled)
            pyramid_build(row);
        track_writer_clear(row);
    }
    ARRAY_CLEAR(&output->rows);
    return !output->is_cancelled;
}

bool summarize_packed(const struct summary_job *job)
{
    struct output output = {.job = job};
    for (const struct mark *mark; (mark = next_mark(&output));) {
        size_t row = 0;
        while (row < output.rows.count && row + 1 < MAX_TRACKS_PER_LANE &&
               output.rows.items[row].latest_end_ns > mark->start_ns)
            row++;
        put(&output, row, mark);
    }
    return finish(&output);
}

bool summarize_levels(const struct summary_job *job, int64_t end_ns)
{
    struct output output = {.job = job};
    struct lane *lane = job->lane;
    const struct mark *next = next_mark(&output);
    if (next)
        lane->low = lane->high = next->level;
    while (next) {
        struct mark held = *next;
        next = next_mark(&output);
        if (next)
            held.duration_ns = next->start_ns - held.start_ns;
        else if (!held.duration_ns)
            held.duration_ns = MAX(end_ns - held.start_ns, 0);
        lane->low = MIN(lane->low, held.level);
        lane->high = MAX(lane->high, held.level);
        put(&output, 0, &held);
    }
    return finish(&output);
}

struct ending {
    int64_t time_ns;
    int64_t weight;
};

/* A sweep along time, with the spans that are still running. */
struct sweep {
    struct output output;
    ARRAY(struct ending) endings; /* latest first; about as many as there are CPUs */
    int64_t now_ns;
    int64_t load;
    struct mark stretch; /* not yet written, since the same load may go on */
};

static void advance_with_same_load(struct sweep *sweep, int64_t to_ns)
{
    if (to_ns <= sweep->now_ns)
        return;
    if (sweep->load != sweep->stretch.weight) {
        if (sweep->stretch.weight)
            put(&sweep->output, 0, &sweep->stretch);
        sweep->stretch.start_ns = sweep->now_ns;
        sweep->stretch.weight = sweep->load;
        sweep->stretch.event++;
    }
    sweep->stretch.duration_ns = to_ns - sweep->stretch.start_ns;
    sweep->now_ns = to_ns;
}

static void advance(struct sweep *sweep, int64_t to_ns)
{
    while (sweep->endings.count &&
           sweep->endings.items[sweep->endings.count - 1].time_ns <= to_ns) {
        const struct ending ending = sweep->endings.items[--sweep->endings.count];
        advance_with_same_load(sweep, ending.time_ns);
        sweep->load -= ending.weight;
    }
    advance_with_same_load(sweep, to_ns);
}

static void begin_span(struct sweep *sweep, struct ending ending)
{
    size_t position = sweep->endings.count;
    sweep->load += ending.weight;
    if (position && sweep->endings.items[position - 1].time_ns == ending.time_ns) {
        sweep->endings.items[position - 1].weight += ending.weight;
        return;
    }
    ARRAY_PUSH(&sweep->endings, ending);
    for (; position && sweep->endings.items[position - 1].time_ns < ending.time_ns; position--)
        sweep->endings.items[position] = sweep->endings.items[position - 1];
    sweep->endings.items[position] = ending;
}

bool summarize_load(const struct summary_job *job, int64_t sample_ns)
{
    struct sweep sweep = {.output = {.job = job},
                          .stretch = {.lane = job->lane->id, .state = STATE_RUNNING}};
    for (const struct mark *mark; (mark = next_mark(&sweep.output));) {
        if (!state_uses_cpu(mark->state))
            continue;
        if (mark->shape == MARK_POINT) {
            /* On a grid, the samples of a busy thread join into one stretch despite their jitter.
             */
            advance(&sweep, mark->start_ns - mark->start_ns % sample_ns);
            begin_span(&sweep, (struct ending){MIN(sweep.now_ns + sample_ns, TIME_LIMIT_NS), 1});
        } else if (mark->duration_ns) {
            advance(&sweep, mark->start_ns);
            begin_span(&sweep, (struct ending){mark_end(mark), mark->weight});
        }
    }
    advance(&sweep, ALL_TIME.end_ns);
    ARRAY_CLEAR(&sweep.endings);
    return finish(&sweep.output);
}
