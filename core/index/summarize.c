#include "core/index/summarize.h"

#include "core/base/arith.h"
#include "core/index/pyramid.h"
#include "core/index/sweep.h"

#define MARKS_PER_REPORT 65536

struct lane_output {
    const struct summary_job *job;
    ARRAY(struct track_writer) rows;
    int64_t marks_read;
    int64_t marks_written;
    bool is_cancelled;
};

static const struct mark *next_mark(struct lane_output *output)
{
    if (++output->marks_read % MARKS_PER_REPORT == 0 &&
        !progress_report(&output->job->progress, "Indexing", FRACTION_UNKNOWN)) {
        output->is_cancelled = true;
        return NULL;
    }
    return merge_next(output->job->marks);
}

static void put(struct lane_output *output, size_t row, const struct mark *mark)
{
    if (row == output->rows.count) {
        const struct track track = {output->job->db, output->job->lane->id, (int)row};
        ARRAY_PUSH(&output->rows, (struct track_writer){.track = track});
    }
    track_writer_add(&output->rows.items[row], mark);
    output->marks_written++;
}

static bool finish(struct lane_output *output)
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
    struct lane_output output = {.job = job};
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
    struct lane_output output = {.job = job};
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

bool summarize_rounds(const struct summary_job *job, int64_t round_ns)
{
    struct lane_output output = {.job = job};
    struct lane *lane = job->lane;
    lane->busy = 0;
    for (const struct mark *next = next_mark(&output); next;) {
        struct mark held = *next;
        next = next_mark(&output);
        const int64_t gap_ns = next ? next->start_ns - held.start_ns : round_ns;
        const int64_t most_rounds = held.state == STATE_RUNNING ? LONGEST_RUNNING_GAP_IN_ROUNDS
                                                                : LONGEST_WAITING_GAP_IN_ROUNDS;
        if (held.weight)
            held.weight = gap_ns <= most_rounds * round_ns ? gap_ns : round_ns;
        if (state_uses_cpu(held.state))
            lane->busy = saturating_add(lane->busy, held.weight);
        put(&output, 0, &held);
    }
    return finish(&output);
}

static void put_stretch(void *output, const struct mark *stretch)
{
    put(output, 0, stretch);
}

bool summarize_load(const struct summary_job *job, int64_t sample_ns)
{
    struct lane_output output = {.job = job};
    struct sweep sweep;
    sweep_init(&sweep, job->lane->id, put_stretch, &output);
    for (const struct mark *mark; (mark = next_mark(&output));)
        sweep_add(&sweep, mark, sample_ns);
    sweep_advance(&sweep, ALL_TIME.end_ns);
    sweep_clear(&sweep);
    return finish(&output);
}
