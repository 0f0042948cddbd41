#include "tui/widgets/wording.h"

#include "core/query/calls/describe.h"
#include "core/query/event.h"
#include "core/query/metrics.h"
#include "tui/screen/abridge.h"

#include <inttypes.h>

#define STACK_LINE_BYTES 600
#define THREAD_COLUMNS_IN_PRINT 40

struct row_cell time_in_range(int64_t time_ns, struct range range)
{
    return time_cell(time_ns, range_length(range) < NS_PER_MS ? 1 : NS_PER_US);
}

const char *waker_words(const struct trace *trace)
{
    return trace->has_sampled_states ? "blocked on" : "woken by";
}

struct row_cell cell_with_basis(const struct trace *trace, int64_t amount, enum basis basis)
{
    struct row_cell cell = quantity_cell(amount, basis_unit(trace, basis));
    cell.counted = basis == BASIS_ESTIMATED ? metric_event(trace, trace->metric) : NULL;
    cell.is_estimate = basis == BASIS_ESTIMATED && trace->has_clock;
    return cell_if(basis != BASIS_NONE, cell);
}

struct label amount_with_basis(const struct trace *trace, int64_t amount, enum basis basis,
                               enum medium medium)
{
    const struct row_cell cell = cell_with_basis(trace, amount, basis);
    return format_amount(&cell, medium);
}

void add_thread_name(struct buffer *out, const struct selection *selection, owner_id thread,
                     enum medium medium)
{
    char *name = selection_thread_name(selection, thread);
    /* A thread may be named for the C++ function that it began in. */
    if (medium == IN_PRINT)
        abridge_name(out, text_of(name), THREAD_COLUMNS_IN_PRINT);
    else
        buffer_add_string(out, name);
    free(name);
}

void add_rival(struct buffer *out, const struct selection *selection, struct rival rival,
               enum medium medium)
{
    if (rival.thread)
        add_thread_name(out, selection, rival.thread, medium);
    else if (rival.tid)
        buffer_printf(out, "thread %" PRId64, rival.tid);
    else if (rival.priority.scale)
        buffer_add_string(out, "an unknown thread");
    if (rival.priority.scale)
        buffer_printf(out, " (priority %d)", (int)rival.priority.number);
}

void add_rival_fields(struct row *row, struct rival rival)
{
    ROW_ADD(row, number_cell(int_or_null(rival.tid, 0)), "preempted_by_tid");
    ROW_ADD(row, cell_if(rival.priority.scale, number_cell(int_value(rival.priority.number))),
            "preempted_by_priority");
}

void write_detail(struct sheet *sheet, const char *label, struct text text)
{
    if (text_trim(text).length)
        buffer_add(sheet_add_detail(sheet, label), text_trim(text));
}

void write_thread_detail(struct sheet *sheet, const char *label, struct trace *trace,
                         owner_id thread)
{
    if (!thread)
        return;
    const struct owner_info owner = owner_lookup(trace, thread);
    const lane_id lane = trace_thread_lane(trace, thread);
    struct buffer *text = sheet_add_detail(sheet, label);
    buffer_add_string(text, lane ? trace_lane(trace, lane)->title : owner.name.text);
    if (owner.tid != NO_TID)
        buffer_printf(text, "%s%s, tid %" PRId64, owner.process.text[0] ? " of " : "",
                      owner.process.text, owner.tid);
}

void write_stack_detail(struct sheet *sheet, const struct pane *pane, stack_id stack)
{
    struct frames *frames = &pane->app->document->frames;
    sheet->stack = stack;
    if (stack && !pane->is_in_details) {
        frames_describe_stack(frames, stack, STACK_LINE_BYTES, sheet_add_detail(sheet, "stack"));
        return;
    }
    struct frame_list list = {0};
    frames_of_stack(frames, stack, &list);
    for (size_t depth = 0; depth < list.count; depth++) {
        const struct frame_info *frame = frames_get(frames, list.items[depth]);
        struct buffer *text = sheet_add(sheet, depth ? "" : "stack", STYLE_DIM,
                                        frame->is_system ? STYLE_DIM : STYLE_PLAIN);
        buffer_printf(text, "%2zu  ", depth);
        describe_frame(text, frame);
    }
    ARRAY_CLEAR(&list);
}
