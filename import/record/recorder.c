#include "import/record/recorder.h"

#include "core/base/arith.h"
#include "import/kdebug/recorder_events.h"
#include "import/package/package.h"
#include "import/record/destination.h"
#include "import/record/log_feed.h"
#include "import/record/name_stage.h"
#include "import/record/pump.h"
#include "import/record/target.h"

#include <errno.h>
#include <unistd.h>

struct recorder {
    const struct kernel *kernel;
    const struct record_request *request;
    struct record_options options;
    struct invoker invoker;
    struct destination destination;
    struct target target;
    struct tracing_plan plan;
    struct pump pump;
    struct name_stage names;
    struct log_feed log;
    uint64_t first_tick;
    struct timespec date; /* at that tick */
};

static double ticks_per_ns(const struct kernel *kernel)
{
    return (double)kernel->ticks_per_second(kernel->context) / NS_PER_S;
}

static int64_t elapsed_ns(const struct recorder *recorder)
{
    const struct kernel *kernel = recorder->kernel;
    return (int64_t)((double)(kernel->now_ticks(kernel->context) - recorder->first_tick) /
                     ticks_per_ns(kernel));
}

/* All that opens a path from the command line. */
static bool open_files(struct recorder *recorder, struct error *error)
{
    const struct record_request *request = recorder->request;
    struct event_patterns patterns = {0};
    const bool are_open = invoker_enter(&recorder->invoker, error) &&
                          packages_list_events(import_option_values(&request->options, "package"),
                                               &patterns, error) &&
                          destination_open(&recorder->destination, request, error);
    invoker_leave(&recorder->invoker);
    event_filter_keep_kinds(&recorder->pump.filter, recorder->options.kinds);
    event_filter_keep_patterns(&recorder->pump.filter, &recorder->options.other_events);
    event_filter_keep_patterns(&recorder->pump.filter, &patterns);
    ARRAY_CLEAR(&patterns);
    return are_open;
}

static bool find_target(struct recorder *recorder, struct error *error)
{
    const struct record_request *request = recorder->request;
    if (request->command.count)
        return target_launch(&recorder->target, request->command, &recorder->invoker,
                             !recorder->destination.is_plain_file, error);
    return !request->pid || target_attach(&recorder->target, request->pid, error);
}

/* The kernel's own filter is the cheaper one, but it would lose a launched command at its exec, and
 * the end of every disk transfer. */
static void make_plan(struct recorder *recorder)
{
    const struct record_request *request = recorder->request;
    const unsigned kinds = recorder->options.kinds;
    const uint64_t period_ticks =
        (uint64_t)((double)recorder->options.sample_period_ns * ticks_per_ns(recorder->kernel) +
                   0.5);
    recorder->plan = (struct tracing_plan){
        .buffer_records = recorder->options.buffer_records,
        .only_pid = kinds & EVENTS_BIT(DISK) ? 0 : request->pid,
        .sample_period_ticks = kinds & EVENTS_BIT(SAMPLES) ? period_ticks : 0,
        .long_wait_ticks = kinds & EVENTS_BIT(WAITS) ? period_ticks : 0,
    };
    recorder->pump.only_pid = recorder->plan.only_pid;
    if (recorder->target.pid)
        event_filter_set_target(&recorder->pump.filter, recorder->target.pid,
                                request->command.count > 0);
    event_filter_fill_types(&recorder->pump.filter, &recorder->plan.types);
}

/* For a process of lanescope's own, or 0. */
static bool leave_out(struct recorder *recorder, int pid, struct error *error)
{
    if (!pid || recorder->plan.only_pid)
        return true;
    if (!recorder->target.pid)
        event_filter_exclude(&recorder->pump.filter, pid);
    return tracing_exclude(&recorder->pump.tracing, pid, error);
}

static bool start_tracing(struct recorder *recorder, struct error *error)
{
    struct pump *pump = &recorder->pump;
    make_plan(recorder);
    log_feed_start(&recorder->log, pump, recorder->request,
                   recorder->options.kinds & EVENTS_BIT(SIGNPOSTS), &recorder->invoker);
    if (!tracing_prepare(&pump->tracing, &recorder->plan, error) ||
        !leave_out(recorder, getpid(), error) ||
        !leave_out(recorder, recorder->log.reader.pid, error) ||
        !leave_out(recorder, recorder->request->viewer_pid, error))
        return false;
    clock_gettime(CLOCK_REALTIME, &recorder->date);
    recorder->first_tick = recorder->kernel->now_ticks(recorder->kernel->context);
    pump->last_tick = pump->logged_tick = pump->preamble.tick = recorder->first_tick;
    recorder->log.first_tick = recorder->first_tick;

    /* In this order, every thread and image is either in a list or seen being made. */
    if (!tracing_start(&pump->tracing, &recorder->plan, error) ||
        !tracing_list_threads(&pump->tracing, &pump->preamble.threads, error))
        return false;
    event_filter_add_threads(&pump->filter, &pump->preamble.threads, true);
    if (recorder->options.kinds & EVENTS_WITH_STACKS)
        name_stage_start(&recorder->names, recorder->kernel, &recorder->invoker,
                         &pump->preamble.threads, recorder->request->pid);
    return leave_out(recorder, recorder->names.namer.pid, error);
}

/* Returns where its first record ends. */
static size_t add_opening(struct recorder *recorder, struct buffer *out)
{
    const struct preamble *preamble = &recorder->pump.preamble;
    const struct kernel_record first = {.tick = recorder->first_tick, .debugid = EVENT_HEARTBEAT};
    const struct kernel_record waits = {
        first.tick, {recorder->plan.long_wait_ticks}, .debugid = EVENT_WAITS_SAMPLED};
    preamble_add_header(preamble, recorder->date, out);
    const size_t header_bytes = out->length;
    buffer_add(out, KEY_OF(first));
    if (recorder->plan.long_wait_ticks)
        buffer_add(out, KEY_OF(waits));
    if (recorder->target.pid)
        preamble_add_target(preamble, recorder->target.pid, recorder->target.program, out);
    preamble_add_thread_names(preamble, out);
    recorder->pump.result->record_count = (int64_t)((out->length - header_bytes) / sizeof first);
    return header_bytes + sizeof first;
}

static bool name_file(struct recorder *recorder, struct error *error)
{
    const bool is_named = invoker_enter(&recorder->invoker, error) &&
                          destination_begin(&recorder->destination, error);
    invoker_leave(&recorder->invoker);
    return is_named;
}

static bool start_stream(struct recorder *recorder, struct error *error)
{
    const struct record_request *request = recorder->request;
    struct pump *pump = &recorder->pump;
    struct buffer opening = {0};
    const struct queue_stage stage = name_stage_for_queue(
        &recorder->names, add_opening(recorder, &opening), recorder->first_tick);
    pump->queue_bytes =
        opening.length + (size_t)recorder->options.buffer_records * sizeof *pump->batch;
    pump->queue =
        output_queue_new(recorder->destination.descriptor, pump->queue_bytes, stage, error);
    const bool has_started =
        pump->queue && target_release(&recorder->target, error) && name_file(recorder, error);
    if (has_started)
        output_queue_offer(pump->queue, buffer_text(&opening));
    buffer_clear(&opening);
    if (has_started && request->on_start)
        request->on_start(request->context);
    return has_started;
}

static bool is_over(struct recorder *recorder)
{
    const struct record_request *request = recorder->request;
    return request->should_stop() || output_queue_failure(recorder->pump.queue) ||
           target_has_ended(&recorder->target) ||
           (request->duration_ns != NO_DURATION && elapsed_ns(recorder) >= request->duration_ns);
}

static void run(struct recorder *recorder, struct error *error)
{
    struct record_result *result = recorder->pump.result;
    bool is_sound = true;
    while (is_sound && !is_over(recorder)) {
        is_sound = pump_turn(&recorder->pump, error);
        log_feed_forward(&recorder->log);
    }
    result->duration_ns = elapsed_ns(recorder);
    result->command_status = recorder->target.status;
    if (is_sound)
        pump_stop(&recorder->pump, error);
}

/* A reader that has left has seen all that it wanted, which is no failure. */
static void finish_stream(struct recorder *recorder, struct error *error)
{
    struct pump *pump = &recorder->pump;
    output_queue_drain(pump->queue, recorder->request->should_stop);
    if (!output_queue_bytes(pump->queue)) {
        pump_mark_end(pump);
        output_queue_drain(pump->queue, recorder->request->should_stop);
    }
    const int code = output_queue_failure(pump->queue);
    const int64_t unsent = (int64_t)(output_queue_bytes(pump->queue) / sizeof *pump->batch);
    pump->result->record_count = MAX(pump->result->record_count - unsent, 0);
    if (!code)
        pump->result->dropped_count += unsent;
    else if (code != EPIPE)
        destination_fail(&recorder->destination, code, error);
}

/* The kernel comes first, since all else here can take a while. */
static void finish(struct recorder *recorder, struct error *error)
{
    struct pump *pump = &recorder->pump;
    tracing_release(&pump->tracing, error);
    if (!target_dismiss(&recorder->target))
        pump->result->surviving_pid = recorder->target.pid;
    if (pump->queue && !error_is_set(error) && !output_queue_failure(pump->queue))
        log_feed_finish(&recorder->log);
    log_feed_clear(&recorder->log);
    if (pump->queue)
        finish_stream(recorder, error);
    output_queue_free(pump->queue);
    name_stage_stop(&recorder->names);
    pump->result->record_count += recorder->names.record_count;
    pump->result->trouble_with_names = recorder->names.trouble;
    if (invoker_enter(&recorder->invoker, error))
        destination_close(&recorder->destination, error);
    invoker_leave(&recorder->invoker);
    event_filter_clear(&pump->filter);
    ARRAY_CLEAR(&pump->preamble.threads);
    ARRAY_CLEAR(&recorder->options.other_events);
    free(pump->batch);
}

/* Running out of memory ends the process, which tracing would outlast. */
static struct recorder *running;

static void abandon(void)
{
    invoker_leave(&running->invoker);
    tracing_release(&running->pump.tracing, &(struct error){0});
    target_dismiss(&running->target);
}

/* A translated process has another clock than the kernel's records. */
static bool check_native(const struct kernel *kernel, struct error *error)
{
    int is_translated = 0;
    kernel->get(kernel->context, "sysctl.proc_translated", &is_translated, sizeof is_translated);
    return !is_translated || FAIL(error, "this build runs under Rosetta, whose clock is not the "
                                         "kernel's; record with an arm64 build");
}

bool record_capture(const struct kernel *kernel, const struct record_request *request,
                    struct record_result *result, struct error *error)
{
    *result = (struct record_result){0};
    struct recorder recorder = {
        .kernel = kernel,
        .request = request,
        .pump = {.tracing = {kernel},
                 .preamble = {kernel},
                 .batch = xcalloc(BATCH_RECORDS, sizeof(struct kernel_record)),
                 .result = result},
    };
    running = &recorder;
    alloc_on_failure(abandon);
    if (record_options_read(&recorder.options, &request->options, request->pid, error) &&
        check_native(kernel, error) && invoker_find(&recorder.invoker, error) &&
        tracing_claim(&recorder.pump.tracing, error) && open_files(&recorder, error) &&
        find_target(&recorder, error) && start_tracing(&recorder, error) &&
        start_stream(&recorder, error))
        run(&recorder, error);
    finish(&recorder, error);
    alloc_on_failure(NULL);
    running = NULL;
    return !error_is_set(error);
}
