/* The bytes go out as they came in, so every container passes, with all that it holds. The
 * importer's own reader says where each record begins and when it was logged; before one that is
 * not yet due, what precedes it is written and the replay sleeps. */
#include "import/record/replay.h"

#include "core/base/arith.h"
#include "import/kdebug/container.h"
#include "import/kdebug/kdebug.h"

#include <errno.h>
#include <math.h>

#define SHORTEST_SLEEP_NS (2 * NS_PER_MS)
#define LONGEST_SLEEP_NS (100 * NS_PER_MS)

/* A longer leap, either way, is a damaged tick or a machine asleep, and takes no time. */
#define LONGEST_PAUSE_NS (60 * NS_PER_S)

struct replay {
    struct source tee; /* what the container reads; it keeps a copy of the capture in `held` */
    struct source *capture;
    const struct replay_request *request;
    FILE *out;
    struct timebase timebase; /* zeros to trust the file */
    struct container container;
    struct error error;

    struct buffer held;   /* what has been read and not yet dropped */
    uint64_t held_offset; /* of its first byte in the capture */
    uint64_t sent_offset;

    double ns_per_tick; /* 0 before the first record */
    uint64_t first_tick, last_tick;
    int64_t started_ns, played_ns; /* by the wall clock; the second as it was last read */
};

static bool goes_on(const struct replay *replay)
{
    return !error_is_set(&replay->error) && !replay->request->should_stop();
}

static void send_up_to(struct replay *replay, uint64_t offset)
{
    const size_t length = (size_t)(offset - replay->sent_offset);
    if (!length || !goes_on(replay))
        return;
    const char *bytes = replay->held.data + (replay->sent_offset - replay->held_offset);
    if (fwrite(bytes, 1, length, replay->out) != length || fflush(replay->out) != 0)
        error_set(&replay->error, "cannot write the output: %s", strerror(errno));
    replay->sent_offset = offset;
}

static void drop_sent(struct replay *replay)
{
    buffer_drop_front(&replay->held, (size_t)(replay->sent_offset - replay->held_offset));
    replay->held_offset = replay->sent_offset;
}

static bool is_due(struct replay *replay, double due_ns)
{
    if (due_ns > (double)replay->played_ns)
        replay->played_ns = monotonic_ns() - replay->started_ns;
    return due_ns <= (double)replay->played_ns;
}

static void start_clock(struct replay *replay, uint64_t tick)
{
    const struct capture_clock *clock = &replay->container.clock;
    replay->ns_per_tick = replay->timebase.denominator
                              ? (double)replay->timebase.numerator / replay->timebase.denominator
                              : (double)clock->numerator / clock->denominator;
    replay->first_tick = replay->last_tick = tick;
    replay->started_ns = monotonic_ns();
}

static double ns_between(const struct replay *replay, uint64_t earlier_tick, uint64_t later_tick)
{
    return (double)(int64_t)(later_tick - earlier_tick) * replay->ns_per_tick;
}

static void await_record(void *context, const struct record *record)
{
    struct replay *replay = context;
    if (replay->ns_per_tick == 0)
        start_clock(replay, record->tick);
    if (fabs(ns_between(replay, replay->last_tick, record->tick)) > LONGEST_PAUSE_NS)
        replay->first_tick += record->tick - replay->last_tick;
    replay->last_tick = record->tick;

    const double due_ns =
        ns_between(replay, replay->first_tick, record->tick) / replay->request->speed;
    while (!is_due(replay, due_ns) && goes_on(replay)) {
        send_up_to(replay, replay->container.record_offset);
        const double wait_ns = due_ns - (double)(monotonic_ns() - replay->started_ns);
        const long sleep_ns = (long)CLAMP(wait_ns, SHORTEST_SLEEP_NS, LONGEST_SLEEP_NS);
        nanosleep(&(struct timespec){.tv_nsec = sleep_ns}, NULL);
    }
}

/* Before any wait for more, all that has been dealt with is written. */
static size_t read_and_hold(struct source *tee, char *into, size_t most)
{
    struct replay *replay = (struct replay *)tee;
    send_up_to(replay, replay->container.offset);
    if (!goes_on(replay))
        return 0;
    drop_sent(replay);
    const size_t length = source_read_some(replay->capture, into, most);
    buffer_add(&replay->held, (struct text){into, length});
    return length;
}

static void play(struct replay *replay, struct error *error)
{
    struct error ending = {0};
    if (container_read(&replay->container, &replay->tee, &ending))
        send_up_to(replay, replay->held_offset + replay->held.length);
    const char *failure = source_failure(replay->capture);
    if (goes_on(replay) && (failure || error_is_set(&ending)))
        error_set(error, "%s", failure ? failure : ending.message);
}

bool replay_capture(const struct replay_request *request, struct source *source, const char *name,
                    FILE *out, struct error *error)
{
    static const struct source_type tee_type = {read_and_hold};
    struct replay replay = {{&tee_type}, source, request, out};
    /* Its warnings are left unread: whoever imports the stream will meet the same. */
    struct writer *writer = kdebug_read_timebase(&request->options, &replay.timebase, error)
                                ? writer_new(":memory:", &(struct writer_options){0}, error)
                                : NULL;
    replay.container = (struct container){{await_record, .context = &replay}, writer};
    if (writer)
        play(&replay, error);
    if (error_is_set(error))
        error_prefix(error, name);
    else
        *error = replay.error;
    buffer_clear(&replay.tee.peeked);
    buffer_clear(&replay.held);
    writer_free(writer);
    return !error_is_set(error);
}
