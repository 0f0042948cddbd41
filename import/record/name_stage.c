#include "import/record/name_stage.h"

#include "core/base/arith.h"
#include "core/base/hash.h"
#include "core/base/progress.h"
#include "import/kdebug/record.h"
#include "import/record/message.h"

#include <errno.h>

/* The symbols of a very large program take a few seconds to read. */
#define PATIENCE_NS (5 * NS_PER_S)
#define STEP_MS 20
#define MAX_STRETCH_BYTES (1 << 20)
#define MAX_QUESTION_BYTES (64 << 20)

void name_stage_start(struct name_stage *stage, const struct kernel *kernel,
                      const struct invoker *invoker, const struct kernel_threads *threads, int pid)
{
    struct namer_options options = {kernel->cache_folders, threads};
    if (pid)
        loaded_code_list(&options.loaded, kernel, pid);
    if (!companion_start(&stage->namer, invoker, namer_serve, &options))
        error_set(&stage->trouble, "frames have no names, since no process could be started: %s",
                  strerror(errno));
    loaded_code_clear(&options.loaded);
}

static void tell_trouble(struct name_stage *stage, struct text sentence, struct buffer *lead)
{
    error_set(&stage->trouble, "%.*s", TEXT_ARGS(sentence));
    message_add_records(&(struct recorder_message){EVENT_TROUBLE, {TROUBLE_WITH_NAMES}, sentence},
                        stage->last_tick, lead);
}

static void hear_answers(struct name_stage *stage, int timeout_ms, struct buffer *lead)
{
    companion_exchange(&stage->namer, &stage->questions, timeout_ms);
    for (struct recorder_message answer; companion_peek(&stage->namer, &answer);) {
        if (answer.event == EVENT_HEARTBEAT)
            stage->unanswered_count--;
        else if (answer.event == EVENT_TROUBLE)
            tell_trouble(stage, answer.bytes, lead);
        else if (answer.event == EVENT_FOUND_IMAGE || answer.event == EVENT_FUNCTION ||
                 answer.event == EVENT_INSTRUCTION)
            message_add_records(&answer, stage->last_tick, lead);
        companion_take(&stage->namer, &answer);
    }
}

/* Returns whether there is anything to wait for. The first answer has the images that were found.
 */
static bool ask(struct name_stage *stage, const struct kernel_record *records, size_t count)
{
    static const struct kernel_record end = {.debugid = EVENT_HEARTBEAT};
    const size_t length = stage->questions.length;
    for (size_t i = 0; i < count; i++)
        if (namer_wants(records[i].debugid))
            buffer_add(&stage->questions, KEY_OF(records[i]));
    if (stage->has_asked && stage->questions.length == length)
        return false;
    buffer_add(&stage->questions, KEY_OF(end));
    stage->unanswered_count++;
    return stage->has_asked = true;
}

/* A namer that has fallen behind is not waited for until it has caught up. Its answers then come
 * after their samples, which the importer allows for. */
static void name_stretch(struct name_stage *stage, struct output_queue *queue,
                         const struct kernel_record *records, size_t count, struct buffer *lead)
{
    const int64_t began_ns = monotonic_ns();
    if (stage->unanswered_count > 0)
        hear_answers(stage, 0, lead);
    const bool is_behind = stage->unanswered_count > 0;
    bool waits = ask(stage, records, count) && !is_behind;
    while (waits && stage->unanswered_count > 0 && !stage->namer.has_ended) {
        hear_answers(stage, STEP_MS, lead);
        const int64_t waited_ns = monotonic_ns() - began_ns;
        waits = waited_ns < STEP_MS * NS_PER_MS ||
                (waited_ns < PATIENCE_NS && !output_queue_is_pressed(queue));
        if (!waits && stage->unanswered_count > 0 && waited_ns >= PATIENCE_NS / 10)
            tell_trouble(stage, TEXT("reading symbols was slow, so frames may lack names"), lead);
    }
    stage->is_given_up = stage->namer.has_ended || stage->questions.length > MAX_QUESTION_BYTES;
    if (stage->is_given_up)
        tell_trouble(
            stage, TEXT("the process that reads symbols died or hung, so later frames lack names"),
            lead);
}

/* What is added takes the tick of the record before, since the next may end a gap. */
static size_t prepare(void *context, struct output_queue *queue, struct text queued,
                      struct buffer *lead)
{
    struct name_stage *stage = context;
    if (stage->bytes_to_skip) {
        const size_t length = MIN(stage->bytes_to_skip, queued.length);
        stage->bytes_to_skip -= length;
        return length;
    }
    const struct kernel_record *records = (const void *)queued.data;
    const size_t count = MIN(queued.length, MAX_STRETCH_BYTES) / sizeof *records;
    if (!stage->is_given_up)
        name_stretch(stage, queue, records, count, lead);
    stage->last_tick = records[count - 1].tick;
    stage->record_count += (int64_t)(lead->length / sizeof *records);
    return count * sizeof *records;
}

struct queue_stage name_stage_for_queue(struct name_stage *stage, size_t opening_bytes,
                                        uint64_t tick)
{
    stage->bytes_to_skip = opening_bytes;
    stage->last_tick = tick;
    return (struct queue_stage){stage->namer.pid ? prepare : NULL, stage};
}

void name_stage_stop(struct name_stage *stage)
{
    if (stage->unanswered_count > 0)
        error_set(&stage->trouble, "the recording ended before the last frames had been named");
    companion_stop(&stage->namer);
    buffer_clear(&stage->questions);
}
