/* kdebug_signpost(): the code and all four arguments are the caller's. By convention the last
 * argument is a colour, and the first tells apart intervals of one code that overlap. */
#include "import/common/pairing.h"
#include "import/kdebug/machine.h"

#include <inttypes.h>

struct open_signpost {
    struct opening opening;
    struct signpost is;
    const struct thread *thread;
    uint64_t first_argument;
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

/* Nothing says how a program means its signposts to pair, so the closest match wins. */
static int fit(const void *item, const void *context)
{
    const struct open_signpost *begin = item, *end = context;
    const int64_t pid = begin->thread->pid;
    const bool has_same_argument = begin->first_argument == end->first_argument;
    if (begin->thread == end->thread)
        return has_same_argument ? FIT_PERFECT : 3;
    if (pid != end->thread->pid && pid != NO_PID && end->thread->pid != NO_PID)
        return FIT_NONE;
    return !has_same_argument ? 1 : begin->first_argument ? 4 : 2;
}

static void end_signpost(struct machine *machine, struct open_signpost *open,
                         const struct record *end)
{
    open->is.duration_ns = machine->now_ns - open->is.start_ns;
    open->is.is_open = !end;
    open->is.end_message = end ? message_of(machine, end) : 0;
    writer_add_signpost(machine->writer, &open->is);
    free(open);
}

void signposts_step(struct machine *machine, const struct record *record)
{
    const uint32_t event = debugid_event(record->debugid);
    const uint32_t function = debugid_function(record->debugid);
    struct open_signpost edge = {.thread = machine->thread, .first_argument = record->args[0]};
    if (function == FUNCTION_END) {
        struct open_signpost *begin = openings_take(&machine->signposts, event, fit, &edge);
        if (begin && openings_have_fit(&machine->signposts, event, fit, &edge, fit(begin, &edge)))
            pairing_warn_of_overlap(machine->writer, begin->is.name);
        if (begin)
            end_signpost(machine, begin, record);
        else
            warn_of_lone_end(machine, event);
        return;
    }
    edge.is = signpost_of(machine, record);
    if (function != FUNCTION_START) {
        writer_add_signpost(machine->writer, &edge.is);
        return;
    }
    if (openings_are_full(&machine->signposts)) {
        warn_of_too_many_open(machine, event, MAX_OPENINGS);
        end_signpost(machine, openings_take_any(&machine->signposts), NULL);
    }
    struct open_signpost *open = xcalloc(1, sizeof *open);
    *open = edge;
    openings_add(&machine->signposts, event, &open->opening);
}

void signposts_show(struct machine *machine)
{
    for (const struct open_signpost *open = NULL;
         (open = openings_next(&machine->signposts, open));) {
        struct signpost so_far = open->is;
        so_far.duration_ns = machine->now_ns - so_far.start_ns;
        so_far.is_open = true;
        writer_add_signpost(machine->writer, &so_far);
    }
}

void signposts_end_all(struct machine *machine)
{
    while (machine->signposts.count)
        end_signpost(machine, openings_take_any(&machine->signposts), NULL);
}
