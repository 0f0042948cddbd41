/* From the points of runloop-events, when each thread's run loop was busy and when it waited.
 *
 * A run holds iterations, an iteration holds a wait, and a handler may begin a run of its own. A
 * thread is busy from one wait to the next, until its outermost run ends. The main thread's
 * outermost run is often not recorded at all. */
#include "import/instruments/tables/table.h"

enum loop_state {
    LOOP_OUTSIDE,
    LOOP_BUSY,
    LOOP_WAITING,
};

struct transition {
    int64_t time_ns;
    owner_id thread;
    bool is_start, is_of_wait, is_of_run;
};

struct loop {
    owner_id thread;
    enum loop_state state;
    int64_t since_ns;
    int64_t depth; /* of the runs, iterations and waits that have begun and not ended */
};

void run_loops_init(struct external_sort *transitions, struct writer *writer)
{
    external_sort_init(transitions, sizeof(struct transition), writer_spill_error(writer));
}

/* A bundle has kdebug's numbers for these, and an export has its words. */
static bool is_type(const struct table *table, int number, const char *word)
{
    return row_int(table, SLOT_TYPE, 0) == number || text_is(row_text(table, SLOT_TYPE), word);
}

static void add_transition(struct table *table)
{
    intervals_add_row(table);
    const struct text phase = row_text(table, SLOT_NAME);
    const struct transition transition = {
        row_int(table, SLOT_TIME, 0), row_cell(table, SLOT_THREAD)->owner,
        is_type(table, 1, "START"), text_is(phase, "waiting_for_events"),
        text_is(phase, "runloop_run")};
    if (transition.thread && (transition.is_start || is_type(table, 2, "END")))
        external_sort_add(&table->mapping->run_loop_transitions,
                          (struct order_key){transition.thread, (uint64_t)transition.time_ns},
                          &transition, NO_TEXT);
}

void run_loops_begin(struct table *table)
{
    intervals_begin(table);
    table_bind(table, SLOT_TYPE, "event-type");
    table->add_row = add_transition;
}

/* With NO_TIME, the state is left open. */
static void end_state(struct writer *writer, const struct loop *loop, int64_t end_ns)
{
    if (loop->state == LOOP_OUTSIDE)
        return;
    struct buffer title = {0};
    cell_render(&(struct cell){CELL_THREAD, loop->thread}, writer, &title);
    const struct interval_kind kind = {writer_name(writer, TEXT("runloop")),
                                       writer_name(writer, buffer_text(&title)), PLACE_GROUPED,
                                       writer_name(writer, TEXT("Run loops"))};
    buffer_clear(&title);
    const bool is_busy = loop->state == LOOP_BUSY;
    const struct interval interval = {
        .start_ns = loop->since_ns,
        .duration_ns = end_ns == NO_TIME ? NO_DURATION : end_ns - loop->since_ns,
        .is_open = end_ns == NO_TIME,
        .name = writer_name(writer, is_busy ? TEXT("Busy") : TEXT("Waiting")),
        .owner = loop->thread,
        .cpu = NO_CPU,
        .tint = is_busy ? TINT_ORANGE : TINT_BLUE,
    };
    writer_add_interval(writer, &kind, &interval);
}

static enum loop_state state_after(const struct transition *transition, int64_t depth)
{
    if (transition->is_of_wait && transition->is_start)
        return LOOP_WAITING;
    return transition->is_of_run && !depth ? LOOP_OUTSIDE : LOOP_BUSY;
}

/* After a thread's last iteration has ended, nothing says that it is still in a loop. */
static void end_thread(struct writer *writer, const struct loop *loop, int64_t last_ns)
{
    end_state(writer, loop, loop->depth ? NO_TIME : last_ns);
}

void run_loops_write(struct external_sort *transitions, struct writer *writer)
{
    struct loop loop = {0};
    int64_t last_ns = 0;
    for (struct transition transition; external_sort_take(transitions, &transition, NULL);
         last_ns = transition.time_ns) {
        if (transition.thread != loop.thread) {
            end_thread(writer, &loop, last_ns);
            loop = (struct loop){transition.thread};
        }
        loop.depth += transition.is_start ? 1 : -(loop.depth > 0);
        const enum loop_state state = state_after(&transition, loop.depth);
        if (state != loop.state) {
            end_state(writer, &loop, transition.time_ns);
            loop.state = state;
            loop.since_ns = transition.time_ns;
        }
    }
    end_thread(writer, &loop, last_ns);
}
