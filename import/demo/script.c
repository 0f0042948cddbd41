#include "import/demo/script.h"

#include "core/base/arith.h"

#define STEP_NS (10 * NS_PER_MS)

struct cue {
    enum {
        CUE_SAMPLE,
        CUE_INTERVAL,
        CUE_SIGNPOST,
        CUE_LOG,
        CUE_VALUE
    } type;
    int64_t end_ns;
    size_t number; /* keeps the order the same with any qsort() */
    union {
        struct sample sample;
        struct {
            struct interval_kind kind;
            struct interval interval;
        };
        struct signpost signpost;
        struct log_line line;
        struct {
            lane_id counter;
            double value;
        };
    };
};

static void add(struct script *script, struct cue cue)
{
    cue.number = script->cues.count;
    ARRAY_PUSH(&script->cues, cue);
}

void script_add_sample(struct script *script, const struct sample *sample)
{
    add(script, (struct cue){CUE_SAMPLE, sample->time_ns, .sample = *sample});
}

void script_add_interval(struct script *script, const struct interval_kind *kind,
                         const struct interval *interval)
{
    const int64_t end_ns = interval->start_ns + MAX(interval->duration_ns, 0);
    add(script, (struct cue){CUE_INTERVAL, end_ns, .kind = *kind, .interval = *interval});
}

void script_add_signpost(struct script *script, const struct signpost *signpost)
{
    const int64_t end_ns = signpost->start_ns + MAX(signpost->duration_ns, 0);
    add(script, (struct cue){CUE_SIGNPOST, end_ns, .signpost = *signpost});
}

void script_add_log(struct script *script, const struct log_line *line)
{
    add(script, (struct cue){CUE_LOG, line->time_ns, .line = *line});
}

void script_add_value(struct script *script, lane_id counter, int64_t time_ns, double value)
{
    add(script, (struct cue){CUE_VALUE, time_ns, .counter = counter, .value = value});
}

static int compare_cues(const void *left, const void *right)
{
    const struct cue *a = left, *b = right;
    return a->end_ns != b->end_ns ? COMPARE(a->end_ns, b->end_ns) : COMPARE(a->number, b->number);
}

static void write_cue(struct writer *writer, const struct cue *cue)
{
    if (cue->type == CUE_SAMPLE)
        writer_add_sample(writer, &cue->sample);
    else if (cue->type == CUE_INTERVAL)
        writer_add_interval(writer, &cue->kind, &cue->interval);
    else if (cue->type == CUE_SIGNPOST)
        writer_add_signpost(writer, &cue->signpost);
    else if (cue->type == CUE_LOG)
        writer_add_log(writer, &cue->line);
    else
        writer_add_value(writer, cue->counter, cue->end_ns, NO_DURATION, cue->value);
}

/* The last to end comes first, so that it lies above a child that began with it. */
static void show_open(void *context)
{
    const struct script *script = context;
    const int64_t now_ns = script->now_ns;
    for (size_t i = script->cues.count; i-- > script->played_count;) {
        struct cue *whole = &script->cues.items[i], cue = *whole;
        if (cue.type == CUE_INTERVAL && cue.interval.start_ns < now_ns) {
            cue.interval.duration_ns = now_ns - cue.interval.start_ns;
            cue.interval.is_open = true;
            whole->interval.id = writer_add_interval(script->writer, &cue.kind, &cue.interval);
        } else if (cue.type == CUE_SIGNPOST && cue.signpost.start_ns < now_ns) {
            cue.signpost.duration_ns = now_ns - cue.signpost.start_ns;
            cue.signpost.is_open = true;
            whole->signpost.id = writer_add_signpost(script->writer, &cue.signpost);
        }
    }
}

static void play_until(struct script *script, int64_t time_ns)
{
    script->now_ns = time_ns;
    while (script->played_count < script->cues.count &&
           script->cues.items[script->played_count].end_ns <= time_ns)
        write_cue(script->writer, &script->cues.items[script->played_count++]);
}

static void play_at_pace(struct script *script, const struct feed *feed)
{
    const int64_t began_ns = monotonic_ns();
    writer_set_stream_hooks(script->writer, (struct stream_hooks){NULL, show_open, script});
    while (script->played_count < script->cues.count && feed->goes_on(feed->context, true)) {
        play_until(script, monotonic_ns() - began_ns);
        feed->goes_on(feed->context, false);
        nanosleep(&(struct timespec){.tv_nsec = STEP_NS}, NULL);
    }
    writer_set_stream_hooks(script->writer, (struct stream_hooks){0});
    show_open(script);
}

int64_t script_play(struct script *script, struct writer *writer, const struct feed *feed)
{
    script->writer = writer;
    ARRAY_SORT(&script->cues, compare_cues);
    if (feed->goes_on)
        play_at_pace(script, feed);
    else
        play_until(script, TIME_LIMIT_NS);
    ARRAY_CLEAR(&script->cues);
    return script->now_ns;
}
