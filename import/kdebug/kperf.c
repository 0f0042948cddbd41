/* kperf's samples. Each is a block of records on one CPU, with the thread and its kernel stack.
 * The user stack follows in a block of its own, when the thread next leaves the kernel, and belongs
 * to every sample of that thread that still waits for one.
 *
 * Lazy sampling takes such a pair as a thread comes back from a long wait. Its user stack has not
 * changed since it began to wait, so the stack goes to the Blocked row, and makes no sample. */
#include "core/base/arith.h"
#include "import/common/stack_limit.h"
#include "import/kdebug/machine.h"

#define MAX_WAITING_SAMPLES 4096

enum {
    EVENT_BLOCK = 0x25000000,
    EVENT_THREAD = 0x25010004,
    EVENT_SWITCH = 0x25010014,
    EVENT_KERNEL_FRAMES = 0x2502000C,
    EVENT_USER_FRAMES = 0x25020010,
    EVENT_KERNEL_HEADER = 0x25020014,
    EVENT_USER_HEADER = 0x25020018,
    EVENT_TIMER_FIRED = 0x25030000,
    EVENT_TIMER_HANDLER = 0x25030008,
    EVENT_WAIT_SAMPLE = 0x25090004,
};

#define SAMPLER_THREAD 0x01
#define BLOCK_DEFERS_USER_STACK 0x01
#define BLOCK_OUTSIDE_INTERRUPT 0x10

enum {
    SAMPLED_ON_CPU = 0x01,
    SAMPLED_RUNNABLE = 0x02,
    SAMPLED_WAITING = 0x04,
    SAMPLED_TERMINATING = 0x20,
    SAMPLED_IDLE = 0x40,
};

struct sample_block {
    bool is_open;
    int64_t time_ns;
    uint64_t samplers, flags;
    bool follows_timer;
    struct thread *thread;
    bool has_thread_data;
    uint64_t thread_bits;
    bool leads_with_user_stack;
    struct raw_stack kernel, user;
};

struct waiting_sample {
    struct sample is;
    size_t kernel_depth;
    bool is_of_wait;
    struct interval wait; /* with no name if it began before the capture */
};

struct sample_queue {
    ARRAY(struct waiting_sample) samples;
    ARRAY(frame_id) kernel_frames; /* of each in turn, outermost first */
};

static void release_samples(struct machine *machine, struct sample_queue *queue, stack_id user)
{
    size_t next_frame = 0;
    ARRAY_EACH (struct waiting_sample, sample, &queue->samples) {
        sample->is.stack = user;
        for (size_t i = 0; i < sample->kernel_depth; i++)
            sample->is.stack = writer_stack_push(machine->writer, sample->is.stack,
                                                 queue->kernel_frames.items[next_frame++]);
        sample->wait.stack = sample->is.stack;
        if (!sample->is_of_wait)
            writer_add_sample(machine->writer, &sample->is);
        else if (sample->wait.name && sample->wait.duration_ns)
            writer_add_interval(machine->writer, &machine->kinds.thread_state, &sample->wait);
    }
    queue->samples.count = queue->kernel_frames.count = 0;
}

static enum state state_of(const struct sample_block *block)
{
    const uint64_t bits = block->thread_bits;
    return !block->has_thread_data      ? STATE_NONE
           : bits & SAMPLED_ON_CPU      ? STATE_RUNNING
           : bits & SAMPLED_TERMINATING ? STATE_TERMINATED
           : bits & SAMPLED_WAITING     ? STATE_BLOCKED
           : bits & SAMPLED_RUNNABLE    ? STATE_RUNNABLE
                                        : STATE_UNKNOWN;
}

/* Only a timer samples in proportion to CPU time. A context switch or a system call does not. */
static int64_t weight_of(struct machine *machine, const struct sample_block *block)
{
    if (block->flags & BLOCK_OUTSIDE_INTERRUPT)
        return 0;
    const int64_t period_ns = ticks_to_ns(machine->timebase, machine->timer_period_ticks);
    if (machine->weight_unit == UNIT_COUNT) {
        machine->weight_unit = period_ns > 0 ? UNIT_NS : UNIT_SAMPLES;
        writer_set_weight_unit(machine->writer, machine->weight_unit);
    }
    return machine->weight_unit == UNIT_NS ? MAX(period_ns, 0) : 1;
}

static void queue_sample(struct machine *machine, const struct sample_block *block)
{
    struct thread *thread = block->thread;
    if (!thread->waiting)
        thread->waiting = xcalloc(1, sizeof *thread->waiting);
    struct sample_queue *queue = thread->waiting;
    if (queue->samples.count == MAX_WAITING_SAMPLES) {
        writer_warn(machine->writer, "kdebug-user-stack-late",
                    "samples have no user stack where a thread stayed in the kernel for %d of them",
                    MAX_WAITING_SAMPLES);
        release_samples(machine, queue, 0);
    }
    const struct sample sample = {.time_ns = block->time_ns,
                                  .owner = thread->owner,
                                  .cpu = machine->cpu->number,
                                  .state = state_of(block),
                                  .weight = weight_of(machine, block)};
    struct waiting_sample waiting = {sample, raw_stack_depth(&block->kernel)};
    if (thread->is_wait_sampled && block->flags & BLOCK_OUTSIDE_INTERRUPT && thread->state.name) {
        waiting.is_of_wait = true;
        waiting.wait = thread->last_wait;
        thread->last_wait.name = STATE_NONE;
    }
    thread->is_wait_sampled = false;
    ARRAY_PUSH(&queue->samples, waiting);
    for (size_t i = raw_stack_depth(&block->kernel); i-- > 0;) {
        const struct frame frame = {.address = block->kernel.items[i]};
        ARRAY_PUSH(&queue->kernel_frames, writer_frame(machine->writer, &frame));
    }
}

static void end_block(struct machine *machine, const struct sample_block *block)
{
    struct thread *thread = block->thread;
    const bool is_waited_for = thread->waiting && thread->waiting->samples.count;
    const bool is_deferred = block->flags & BLOCK_DEFERS_USER_STACK;
    const bool is_empty = !block->has_thread_data && !block->kernel.is_present &&
                          !block->user.is_present &&
                          (!is_deferred || block->samplers & SAMPLER_THREAD);
    if (is_empty || thread->is_idle || block->thread_bits & SAMPLED_IDLE)
        return;

    if (!block->leads_with_user_stack || block->flags || block->follows_timer) {
        queue_sample(machine, block);
    } else if (!is_waited_for) {
        warn_of_lone_end(machine, EVENT_USER_HEADER);
        return;
    }
    /* The kernel's own threads never leave it. */
    if (block->user.is_present || thread->pid == 0 || (!is_deferred && !is_waited_for))
        release_samples(machine, thread->waiting, user_stack(machine, thread->pid, &block->user));
}

static void begin_block(struct machine *machine, const struct record *record)
{
    struct cpu *cpu = machine->cpu;
    if (!cpu->block)
        cpu->block = xcalloc(1, sizeof *cpu->block);
    struct sample_block *block = cpu->block;
    *block = (struct sample_block){
        .is_open = true,
        .time_ns = machine->now_ns,
        .samplers = record->args[0],
        .flags = record->args[3],
        .follows_timer = cpu->has_timer_fired,
        .thread = machine->thread,
        .kernel = {.items = block->kernel.items, .capacity = block->kernel.capacity},
        .user = {.items = block->user.items, .capacity = block->user.capacity},
    };
    cpu->has_timer_fired = false;
}

static void begin_stack(struct machine *machine, struct raw_stack *stack,
                        const struct record *header)
{
    stack->is_present = true;
    stack->stated_count = header->args[1];
    stack->kept_count = stack_depth_kept(machine->writer, stack->stated_count);
    stack->count = 0;
}

/* Swift's async frames follow those that are stated, and are left out. */
static void add_frames(struct raw_stack *stack, const struct record *record)
{
    for (size_t i = 0; i < ARGUMENT_COUNT; i++)
        if (stack->count < stack->kept_count)
            ARRAY_PUSH(stack, record->args[i]);
}

static bool continue_block(struct machine *machine, struct sample_block *block,
                           const struct record *record)
{
    switch (debugid_event(record->debugid)) {
    case EVENT_BLOCK:
        block->is_open = false;
        end_block(machine, block);
        return true;
    case EVENT_THREAD:
        block->thread = thread_find(machine, record->args[1]);
        block->has_thread_data = true;
        block->thread_bits = record->args[3];
        thread_learn_pid(machine, block->thread, record->args[0]);
        return true;
    case EVENT_USER_HEADER:
        block->leads_with_user_stack = !block->has_thread_data && !block->kernel.is_present;
        begin_stack(machine, &block->user, record);
        return true;
    case EVENT_KERNEL_HEADER:
        begin_stack(machine, &block->kernel, record);
        return true;
    case EVENT_USER_FRAMES:
        add_frames(&block->user, record);
        return true;
    case EVENT_KERNEL_FRAMES:
        add_frames(&block->kernel, record);
        return true;
    default:
        return false;
    }
}

/* A capture can begin between the timer's firing and the samples that it takes. */
bool kperf_foresee(struct machine *machine, const struct record *record)
{
    if (debugid_event(record->debugid) == EVENT_WAIT_SAMPLE && !machine->samples_waits) {
        machine->samples_waits = true;
        return !machine->now_ns;
    }
    if (machine->timer_period_ticks || debugid_event(record->debugid) != EVENT_TIMER_FIRED)
        return true;
    machine->timer_period_ticks = record->args[2];
    return machine->weight_unit == UNIT_COUNT;
}

bool kperf_step(struct machine *machine, const struct record *record)
{
    struct cpu *cpu = machine->cpu;
    const uint32_t event = debugid_event(record->debugid);
    if (record->debugid == (EVENT_BLOCK | FUNCTION_START)) {
        begin_block(machine, record);
    } else if (event == EVENT_SWITCH) {
        thread_learn_pid(machine, thread_find(machine, record->args[0]), record->args[1]);
    } else if (event == EVENT_TIMER_HANDLER) {
        cpu->has_timer_fired = debugid_function(record->debugid) == FUNCTION_START;
    } else if (event == EVENT_WAIT_SAMPLE) {
        machine->thread->is_wait_sampled = true;
    } else if (event == EVENT_TIMER_FIRED) {
        if (record->args[2])
            machine->timer_period_ticks = record->args[2];
    } else {
        return cpu->block && cpu->block->is_open && continue_block(machine, cpu->block, record);
    }
    return true;
}

void kperf_end_thread(struct machine *machine, struct thread *thread)
{
    if (thread->waiting)
        release_samples(machine, thread->waiting, 0);
}

void kperf_forget_cpu(struct cpu *cpu)
{
    if (cpu->block) {
        ARRAY_CLEAR(&cpu->block->kernel);
        ARRAY_CLEAR(&cpu->block->user);
    }
    free(cpu->block);
    cpu->block = NULL;
    cpu->has_timer_fired = false;
}

void kperf_clear_thread(struct thread *thread)
{
    if (!thread->waiting)
        return;
    ARRAY_CLEAR(&thread->waiting->samples);
    ARRAY_CLEAR(&thread->waiting->kernel_frames);
    free(thread->waiting);
}
