/* kdebug_signpost(): the code and all four arguments are the caller's. By convention the last
 * argument is a colour, and the first tells apart intervals of one code that overlap. */
#include "import/kdebug/machine.h"

#include <inttypes.h>

struct open_signpost {
    struct signpost is;
    const struct thread *thread;
};

static string_id message_of(struct machine *machine, const struct record *record)
{
    add_arguments(&machine->detail, record->args);
    const string_id message = writer_text(machine->writer, buffer_text(&machine->detail));
    buffer_truncate(&machine->detail, 0);
    return message;
}

static struct signpost signpost_of(struct machine *machine, const struct record *record)
{
    const uint32_t event = debugid_event(record->debugid);
    if (!map_get(&machine->name_of_event, event) && !code_name(machine, event).data)
        map_put(&machine->name_of_event, event,
                constant_name(machine, label_printf("Code %" PRIu32, debugid_code(event)).text));
    const uint64_t colour = record->args[3];
    struct signpost signpost = {
        .start_ns = machine->now_ns,
        .duration_ns = NO_DURATION,
        .owner = machine->thread->owner,
        .tint = colour <= TINT_RED - TINT_BLUE ? (enum tint)(TINT_BLUE + colour) : TINT_AUTO,
    };
    signpost.name = event_name(machine, event);
    signpost.subsystem = constant_name(machine, "kdebug");
    signpost.category = constant_name(machine, "PointsOfInterest");
    signpost.message = message_of(machine, record);
    return signpost;
}

/* Nothing says how a program means its signposts to pair, so the closest match wins. An argument of
 * 0 says less than the thread does. */
static struct span_keys keys_of(const struct machine *machine, const struct record *record)
{
    const uint64_t event = debugid_event(record->debugid), argument = record->args[0];
    const uint64_t by_thread = span_key_with(event, SAME_THREAD, (uintptr_t)machine->thread);
    const uint64_t by_argument = span_key_with(event, SAME_ARGUMENT, argument);
    return (struct span_keys){4,
                              {span_key_with(by_thread, SAME_ARGUMENT, argument),
                               argument ? by_argument : by_thread,
                               argument ? by_thread : by_argument, event}};
}

/* A thread's process may become known only after its signpost has begun. */
static bool may_share_process(const void *span, const void *ending_thread)
{
    const int64_t a = ((const struct open_signpost *)span)->thread->pid;
    const int64_t b = ((const struct thread *)ending_thread)->pid;
    return a == b || a == NO_PID || b == NO_PID;
}

static void write_signpost(struct machine *machine, struct open_signpost *open,
                           const struct record *end)
{
    struct signpost signpost = open->is;
    signpost.duration_ns = machine->now_ns - signpost.start_ns;
    signpost.is_open = !end;
    signpost.end_message = end ? message_of(machine, end) : 0;
    signpost.end_owner = end ? machine->thread->owner : 0;
    open->is.id = writer_add_signpost(machine->writer, &signpost);
}

static void begin_signpost(struct machine *machine, const struct record *record)
{
    struct open_spans *spans = &machine->signposts;
    if (spans->count == MAX_OPEN_SPANS) {
        warn_of_too_many_open(machine, debugid_event(record->debugid), MAX_OPEN_SPANS);
        write_signpost(machine, open_spans_first(spans), NULL);
        open_spans_remove(spans, open_spans_first(spans));
    }
    struct open_signpost *open = open_spans_add(spans, keys_of(machine, record), sizeof *open);
    *open = (struct open_signpost){signpost_of(machine, record), machine->thread};
}

static void end_signpost(struct machine *machine, const struct record *record)
{
    bool has_rival;
    struct open_signpost *open = open_spans_find(&machine->signposts, keys_of(machine, record),
                                                 may_share_process, machine->thread, &has_rival);
    if (!open) {
        warn_of_lone_end(machine, debugid_event(record->debugid));
        return;
    }
    if (has_rival)
        warn_of_ambiguous_signpost(machine->writer, open->is.name);
    write_signpost(machine, open, record);
    open_spans_remove(&machine->signposts, open);
}

void signposts_step(struct machine *machine, const struct record *record)
{
    if (debugid_function(record->debugid) == FUNCTION_START) {
        begin_signpost(machine, record);
    } else if (debugid_function(record->debugid) == FUNCTION_END) {
        end_signpost(machine, record);
    } else {
        const struct signpost point = signpost_of(machine, record);
        writer_add_signpost(machine->writer, &point);
    }
}

void signposts_show(struct machine *machine)
{
    for (void *open = open_spans_first(&machine->signposts); open; open = open_spans_next(open))
        write_signpost(machine, open, NULL);
}
