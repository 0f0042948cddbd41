/* The parts of the detail pane, for the hover*.c files alone. */
#ifndef TUI_VIEWS_TIMELINE_HOVER_H
#define TUI_VIEWS_TIMELINE_HOVER_H

#include "tui/views/timeline/internal.h"

enum depth {
    ONE_LINE,
    SOME_LINES, /* the lane in focus */
    ALL_LINES,  /* the same, with the pane entered */
};

struct hover {
    struct app *app;
    struct trace *trace;
    struct sheet *sheet;
    enum depth depth;
    const char *label;      /* for the lane's first line; NULL once that is written */
    stack_id written_stack; /* a wait and its system call have the same, and once is enough */
};

/* Where the next part goes: a new line, or with ONE_LINE the end of the lane's only one. */
struct buffer *hover_next_part(struct hover *hover, const char *label, enum style style);

/* The selected event, if it belongs to the lane or to one below it. */
const struct mark *hover_selected_in(const struct hover *hover, lane_id lane);

void hover_stack(struct hover *hover, stack_id stack);
void hover_fields(struct hover *hover, const struct event *event);
void hover_message(struct hover *hover, const char *label, string_id message);

/* A signpost, an interval or a log line. `others` is how many more share its cell. */
void hover_event(struct hover *hover, const struct mark *mark, int64_t others, bool is_brief);

/* The chosen event in full, and then those in the other rows, outermost first. */
void hover_events(struct hover *hover, lane_id lane, int chosen_row);

void hover_thread(struct hover *hover, lane_id thread);

#endif
