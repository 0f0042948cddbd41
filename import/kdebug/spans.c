/* Pairs each END with the innermost open START of the same event, on a thread or on a CPU.
 *
 * These nest, and others ask what a thread is inside of, as a path does for its system call. So
 * they are a stack. With common/open_spans.h, which hashes and allocates for each, importing the
 * benchmark's capture takes 5.5% more instructions. */
#include "import/kdebug/machine.h"

#define MAX_SPAN_DEPTH 256
#define EVENT_SUPERVISOR_CALL 0x01030454

void warn_of_lone_end(struct machine *machine, uint32_t event)
{
    const string_id name = event_name(machine, event);
    writer_warn(machine->writer, "kdebug-end-unmatched",
                "ends whose beginning was not recorded, as is usual at the start of a capture; "
                "the first of %.*s",
                TEXT_ARGS(writer_name_text(machine->writer, name)));
}

void warn_of_too_many_open(struct machine *machine, uint32_t event, int limit)
{
    const string_id name = event_name(machine, event);
    writer_warn(machine->writer, "kdebug-too-many-open",
                "intervals were cut short because over %d were open at once, the first of %.*s",
                limit, TEXT_ARGS(writer_name_text(machine->writer, name)));
}

static void write_span(struct machine *machine, struct span *span, const struct record *end,
                       bool is_point)
{
    static span_describer *const describers[] = {
        [SPAN_GENERIC] = describe_generic, [SPAN_CALL] = describe_call,
        [SPAN_FAULT] = describe_fault,     [SPAN_INTERRUPT] = describe_interrupt,
        [SPAN_DYLD] = describe_dyld,
    };
    struct interval row = {
        .start_ns = span->start_ns,
        .duration_ns = is_point ? NO_DURATION : machine->now_ns - span->start_ns,
        .is_open = !end && !is_point,
        .owner = span->thread->owner,
        .cpu = span->cpu,
        .id = span->id,
    };
    span->id = write_described(machine, describers[span->type](machine, span, end, &row), &row);
}

static void end_span(struct machine *machine, struct span_stack *stack, size_t position,
                     const struct record *end)
{
    struct span *span = &stack->items[position];
    write_span(machine, span, end, false);
    free(span->text);
    memmove(span, span + 1, (--stack->count - position) * sizeof *span);
}

/* Some events log STARTs alone. The oldest of those goes before a call that may yet return. */
static void make_room(struct machine *machine, struct span_stack *stack)
{
    size_t oldest = 0;
    while (oldest < stack->count && stack->items[oldest].type != SPAN_GENERIC)
        oldest++;
    oldest %= stack->count;
    warn_of_too_many_open(machine, stack->items[oldest].event, MAX_SPAN_DEPTH);
    end_span(machine, stack, oldest, NULL);
}

/* dyld gives each pair a number of its own. */
static bool is_ended_by(const struct span *span, const struct record *end)
{
    return span->event == debugid_event(end->debugid) &&
           (span->type != SPAN_DYLD || span->args[0] == end->args[0]);
}

/* A thread that slept in a system call may go back to user mode by a way that logs no END. It
 * cannot enter the kernel twice over, so the earlier visit has ended by the next. */
static void end_earlier_visit(struct machine *machine, struct span_stack *stack)
{
    for (size_t i = stack->count; i-- > 0;)
        if (stack->items[i].event == EVENT_SUPERVISOR_CALL)
            end_span(machine, stack, i, NULL);
}

struct span *spans_step(struct machine *machine, struct span_stack *stack, enum span_type type,
                        const struct record *record)
{
    const uint32_t function = debugid_function(record->debugid);
    if (function == FUNCTION_END) {
        size_t depth = stack->count;
        while (depth && !is_ended_by(&stack->items[depth - 1], record))
            depth--;
        if (depth)
            end_span(machine, stack, depth - 1, record);
        else
            warn_of_lone_end(machine, debugid_event(record->debugid));
        return NULL;
    }
    struct span span = {.type = type,
                        .event = debugid_event(record->debugid),
                        .start_ns = machine->now_ns,
                        .thread = machine->thread,
                        .cpu = machine->cpu->number};
    memcpy(span.args, record->args, sizeof span.args);
    if (function != FUNCTION_START) {
        write_span(machine, &span, NULL, true);
        return NULL;
    }
    if (span.event == EVENT_SUPERVISOR_CALL)
        end_earlier_visit(machine, stack);
    if (stack->count == MAX_SPAN_DEPTH)
        make_room(machine, stack);
    ARRAY_PUSH(stack, span);
    return &stack->items[stack->count - 1];
}

struct span *spans_innermost(const struct span_stack *stack, enum span_type type)
{
    for (size_t i = stack->count; i-- > 0;)
        if (stack->items[i].type == type)
            return &stack->items[i];
    return NULL;
}

void spans_show(struct machine *machine, const struct span_stack *stack)
{
    ARRAY_EACH (struct span, span, stack)
        write_span(machine, span, NULL, false);
}

void spans_end_all(struct machine *machine, struct span_stack *stack)
{
    while (stack->count)
        end_span(machine, stack, stack->count - 1, NULL);
}

void spans_clear(struct span_stack *stack)
{
    ARRAY_EACH (struct span, span, stack)
        free(span->text);
    ARRAY_CLEAR(stack);
}
