#include "import/demo/stage.h"

#define SAMPLE_NS NS_PER_MS
#define WAKE_UP_NS (40 * NS_PER_US)

string_id stage_name(const struct stage *stage, const char *name)
{
    return writer_name(stage->writer, text_of(name));
}

void stage_init(struct stage *stage, struct writer *writer, int64_t end_ns)
{
    *stage = (struct stage){.writer = writer, .end_ns = end_ns, .random_state = 1};
    stage->states = (struct interval_kind){stage_name(stage, "thread-state"),
                                           stage_name(stage, "States"), PLACE_THREAD_STATE};
    stage->cpus = (struct interval_kind){stage_name(stage, "cpu-state"), 0, PLACE_CPU};
    stage->system_calls = (struct interval_kind){
        stage_name(stage, "syscall"), stage_name(stage, "System calls"), PLACE_IN_THREAD};
    writer_set_weight_unit(writer, UNIT_NS);
}

/* Its own generator, so that the demo is the same with every C library. */
int64_t stage_about(struct stage *stage, int64_t typical_ns)
{
    stage->random_state = stage->random_state * 6364136223846793005U + 1442695040888963407U;
    const int64_t thousandths = 800 + (int64_t)(stage->random_state >> 33) % 400;
    return typical_ns * thousandths / 1000;
}

static frame_id frame_named(const struct stage *stage, struct text name)
{
    const char *at = memchr(name.data, '@', name.length);
    name.length = at ? (size_t)(at - name.data) : name.length;
    const char *tick = memchr(name.data, '`', name.length);
    const struct text library = {name.data, tick ? (size_t)(tick - name.data) : 0};
    const struct label path =
        tick ? label_printf("/usr/lib/%.*s", TEXT_ARGS(library)) : label_printf("PhotoLab");
    const struct frame frame = {
        .raw_symbol = text_skip(name, tick ? library.length + 1 : 0),
        .image = writer_image(stage->writer, &(struct image){.path = text_of(path.text)}),
        .file = at ? TEXT(DEMO_SOURCE) : NO_TEXT,
        .line = at ? (uint32_t)strtoul(at + 1, NULL, 10) : 0,
    };
    return writer_frame(stage->writer, &frame);
}

static stack_id push_frames(const struct stage *stage, stack_id stack, const char *frames)
{
    for (frame_id host = 0; *frames;) {
        const size_t length = strcspn(frames, ";|");
        frame_id frame = frame_named(stage, (struct text){frames, length});
        if (host)
            frame = writer_join_frames(stage->writer, (const frame_id[]){host, frame}, 2);
        host = frames[length] == '|' ? frame : 0;
        if (!host)
            stack = writer_stack_push(stage->writer, stack, frame);
        frames += length + (frames[length] != '\0');
    }
    return stack;
}

static stack_id stack_of(const struct actor *actor, const char *frames)
{
    return push_frames(actor->stage, push_frames(actor->stage, 0, actor->outer_stack), frames);
}

static struct interval stretch(const struct actor *actor, string_id name, int64_t duration_ns)
{
    return (struct interval){.start_ns = actor->now_ns,
                             .duration_ns = duration_ns,
                             .name = name,
                             .owner = actor->thread,
                             .cpu = NO_CPU};
}

/* A run lasts until the next wait, however many pieces of work it is made of. */
static void end_run(struct actor *actor)
{
    struct stage *stage = actor->stage;
    struct interval running =
        stretch(actor, STATE_RUNNING, actor->now_ns - actor->running_since_ns);
    running.start_ns = actor->running_since_ns;
    running.cpu = actor->cpu;
    running.cpu_state = STATE_RUNNING;
    if (running.duration_ns) {
        script_add_interval(&stage->script, &stage->states, &running);
        script_add_interval(&stage->script, &stage->cpus, &running);
    }
}

void actor_work(struct actor *actor, const char *stack, int64_t duration_ns)
{
    struct sample sample = {.time_ns = (actor->now_ns / SAMPLE_NS + 1) * SAMPLE_NS - 1,
                            .owner = actor->thread,
                            .cpu = actor->cpu,
                            .state = STATE_RUNNING,
                            .weight = SAMPLE_NS};
    actor->now_ns += duration_ns;
    for (; sample.time_ns < actor->now_ns; sample.time_ns += SAMPLE_NS) {
        sample.stack = sample.stack ? sample.stack : stack_of(actor, stack);
        script_add_sample(&actor->stage->script, &sample);
    }
}

void actor_wait(struct actor *actor, const char *stack, const char *call, int64_t until_ns,
                const struct actor *waker)
{
    struct stage *stage = actor->stage;
    if (until_ns <= actor->now_ns)
        return;
    end_run(actor);
    const int64_t wake_up_ns = until_ns < stage->end_ns ? stage_about(stage, WAKE_UP_NS) : 0;
    const struct interval blocked = stretch(actor, STATE_BLOCKED, until_ns - actor->now_ns);
    struct interval in_call =
        stretch(actor, stage_name(stage, call), blocked.duration_ns + wake_up_ns);
    in_call.stack = stack_of(actor, stack);
    script_add_interval(&stage->script, &stage->states, &blocked);
    script_add_interval(&stage->script, &stage->system_calls, &in_call);

    actor->now_ns = until_ns;
    if (until_ns >= stage->end_ns)
        return;
    struct interval runnable = stretch(actor, STATE_RUNNABLE, wake_up_ns);
    runnable.waker = waker ? waker->thread : 0;
    script_add_interval(&stage->script, &stage->states, &runnable);
    actor->now_ns += wake_up_ns;
    actor->running_since_ns = actor->now_ns;
}
