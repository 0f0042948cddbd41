#include "import/record/log_feed.h"

#include "core/base/progress.h"
#include "import/record/log_reader.h"

#include <sys/socket.h>

#define STARTING_NS (2 * NS_PER_S)
#define QUIET_NS (250 * NS_PER_MS) /* after which no more is taken to be on its way */
#define LINGERING_NS (2 * NS_PER_S)
#define ENDING_NS (500 * NS_PER_MS)
#define STEP_MS 10

/* An event that is further than this outside the recording is not just early or late. */
#define FARTHEST_S 60

static void note_trouble(struct log_feed *feed, struct text sentence)
{
    struct error *const lists[] = {&feed->pump->result->trouble_with_log, &feed->untold};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        struct error longer = {0};
        error_set(&longer, "%s%s%.*s", lists[i]->message, error_is_set(lists[i]) ? "; " : "",
                  TEXT_ARGS(sentence));
        *lists[i] = longer;
    }
}

/* The clocks cannot be read at one instant, so only a change of over a millisecond is a sleep. */
static void read_clocks(struct log_feed *feed)
{
    const struct kernel *kernel = feed->pump->tracing.kernel;
    const uint64_t now_tick = kernel->now_ticks(kernel->context);
    const uint64_t lead_ticks = kernel->continuous_ticks(kernel->context) - now_tick;
    const uint64_t ms_ticks = kernel->ticks_per_second(kernel->context) / 1000;
    if (!feed->awake_tick || lead_ticks > feed->lead_ticks + ms_ticks) {
        feed->earlier_lead_ticks = feed->awake_tick ? feed->lead_ticks : lead_ticks;
        feed->woken_log_tick = feed->awake_tick + lead_ticks;
    }
    /* Being preempted between the two readings can only make it seem larger. */
    if (!feed->awake_tick || lead_ticks < feed->lead_ticks ||
        lead_ticks > feed->lead_ticks + ms_ticks)
        feed->lead_ticks = lead_ticks;
    feed->awake_tick = now_tick;
}

static void await_listening(struct log_feed *feed, bool (*should_stop)(void))
{
    const int64_t began_ns = monotonic_ns();
    while (!feed->reader.received.length && !feed->reader.has_ended && !should_stop()) {
        if (monotonic_ns() - began_ns > STARTING_NS) {
            note_trouble(feed, TEXT("`log stream` was slow to start, so the first os_signposts may "
                                    "be missing"));
            return;
        }
        companion_exchange(&feed->reader, NULL, STEP_MS);
    }
}

/* `log` cannot be told of a launched command's children, so it is asked for every process's. */
void log_feed_start(struct log_feed *feed, struct pump *pump, const struct record_request *request,
                    bool wants_signposts, const struct invoker *invoker)
{
    const bool has_target = request->pid || request->command.count;
    const struct log_options options = {
        .program = pump->tracing.kernel->log_program,
        .wants_signposts = (wants_signposts && has_target) || request->wants_all_signposts,
        .wants_lines = request->wants_logs,
        .pid_of_signposts = request->wants_all_signposts ? 0 : request->pid,
        .pid_of_lines = request->pid,
    };
    if (!options.program || !(options.wants_signposts || options.wants_lines))
        return;
    *feed = (struct log_feed){pump, .keeps_all_signposts = request->wants_all_signposts,
                              .stop_tick = UINT64_MAX};
    read_clocks(feed);
    if (companion_start(&feed->reader, invoker, log_reader_serve, &options))
        await_listening(feed, request->should_stop);
    else
        note_trouble(feed, TEXT("there are no os_signposts, since no process could be started"));
}

static bool is_wanted(const struct log_feed *feed, const struct recorder_message *event)
{
    const struct event_filter *filter = &feed->pump->filter;
    return !filter->has_target || event_filter_is_of_target(filter, event->numbers[1]) ||
           (feed->keeps_all_signposts && !text_starts_with(event->bytes, "line"));
}

static bool is_within_recording(struct log_feed *feed, uint64_t tick)
{
    const struct kernel *kernel = feed->pump->tracing.kernel;
    const uint64_t far_ticks = FARTHEST_S * kernel->ticks_per_second(kernel->context);
    const bool is_far =
        tick + far_ticks - feed->first_tick > feed->awake_tick - feed->first_tick + 2 * far_ticks;
    if (is_far && !feed->has_other_clock)
        note_trouble(feed, TEXT("events of `log stream` were left out, whose times do not fit the "
                                "kernel's clock"));
    feed->has_other_clock |= is_far;
    return !is_far && tick >= feed->first_tick && tick <= feed->stop_tick;
}

/* False if it has to wait. `*count` counts those that happened in the recording. */
static bool forward_event(struct log_feed *feed, struct recorder_message event, int64_t *count)
{
    uint64_t *tick = &event.numbers[0];
    const bool is_loss = text_is(event.bytes, "loss");
    if (is_loss && !*tick)
        *tick = feed->first_tick;
    else
        *tick -= *tick < feed->woken_log_tick ? feed->earlier_lead_ticks : feed->lead_ticks;
    if (is_loss && !feed->has_lost_events)
        note_trouble(feed, TEXT("`log stream` lost events"));
    feed->has_lost_events |= is_loss;
    if (!is_within_recording(feed, *tick))
        return true;
    if (*tick > feed->pump->last_tick)
        return false;
    ++*count;
    return !(is_loss || is_wanted(feed, &event)) || pump_add_message(feed->pump, &event);
}

static void tell_trouble(struct log_feed *feed)
{
    if (error_is_set(&feed->untold) &&
        pump_add_message(feed->pump, &(struct recorder_message){EVENT_TROUBLE,
                                                                {TROUBLE_WITH_LOG},
                                                                text_of(feed->untold.message)}))
        feed->untold = (struct error){0};
}

/* What has no room waits, so that a slow reader parts no beginning from its end. */
static int64_t forward_all(struct log_feed *feed)
{
    int64_t count = 0;
    read_clocks(feed);
    for (struct recorder_message message; companion_peek(&feed->reader, &message);) {
        if (message.event == EVENT_LOG && !forward_event(feed, message, &count))
            return count;
        if (message.event == EVENT_TROUBLE)
            note_trouble(feed, message.bytes);
        feed->is_end_explained = message.event == EVENT_TROUBLE;
        companion_take(&feed->reader, &message);
    }
    if (feed->reader.has_ended && !feed->is_end_explained && feed->stop_tick == UINT64_MAX) {
        note_trouble(feed, TEXT("the reader of `log stream` died, so os_signposts are missing from "
                                "then on"));
        feed->is_end_explained = true;
    }
    return count;
}

void log_feed_forward(struct log_feed *feed)
{
    if (feed->reader.pid) {
        companion_exchange(&feed->reader, NULL, 0);
        forward_all(feed);
    }
    tell_trouble(feed);
}

/* Returns whether it has ended or gone quiet in that time. */
static bool forward_for(struct log_feed *feed, int64_t longest_ns, int64_t quiet_ns)
{
    const int64_t began_ns = monotonic_ns();
    for (int64_t now_ns = began_ns, heard_ns = began_ns; now_ns - began_ns < longest_ns;) {
        companion_exchange(&feed->reader, NULL, STEP_MS);
        now_ns = monotonic_ns();
        if (forward_all(feed))
            heard_ns = now_ns;
        if (feed->reader.has_ended || now_ns - heard_ns > quiet_ns)
            return true;
    }
    return false;
}

void log_feed_finish(struct log_feed *feed)
{
    if (!feed->reader.pid)
        return;
    feed->stop_tick = feed->pump->last_tick;
    const bool is_quiet = forward_for(feed, LINGERING_NS, QUIET_NS);
    shutdown(feed->reader.socket, SHUT_WR);
    const bool has_ended = forward_for(feed, ENDING_NS, INT64_MAX);
    if (!is_quiet || !has_ended || companion_peek(&feed->reader, &(struct recorder_message){0}))
        note_trouble(feed, TEXT("`log stream` or the reader was behind at the end, so the last "
                                "os_signposts may be missing"));
    tell_trouble(feed);
}

void log_feed_clear(struct log_feed *feed)
{
    companion_stop(&feed->reader);
}
