/* The timeline's state, for the files of this folder alone. */
#ifndef TUI_VIEWS_TIMELINE_INTERNAL_H
#define TUI_VIEWS_TIMELINE_INTERNAL_H

#include "core/base/arith.h"
#include "core/index/pyramid.h"
#include "core/query/event.h"
#include "core/query/events/walk.h"
#include "core/query/findings/findings.h"
#include "tui/views/timeline/timeline.h"

#define MAX_LANE_HEIGHT 64

/* How many sampling intervals a sample may speak for: a loaded device samples late. */
#define MAX_SAMPLE_AGE 4

/* The user's choices for one lane. */
struct lane_setting {
    bool is_folded;
    bool started_folded; /* a stream can change its mind, as when another process gets busier */
    bool is_pinned;
    bool scales_to_view;
    int height; /* 0 leaves it to the layout */
};

/* A lane that is not hidden by a fold or the filter. */
struct lane_line {
    lane_id lane;
    int depth;
    int height;
    bool is_open; /* its children follow */
    bool is_pinned;
    struct area area; /* as last drawn, gutter included; empty if it was scrolled away */
};

#define MAX_SUMMARY_ROWS 256

struct summary_pane {
    struct findings findings;
    bool is_current;    /* they are of the trace as it now is */
    bool hides_inlined; /* as it was then */

    size_t first;                  /* the finding at the top, while one is selected */
    size_t rows[MAX_SUMMARY_ROWS]; /* the finding in each, as last drawn */
    size_t row_count;
};

struct timeline {
    ARRAY(struct lane_setting) settings; /* by lane */
    ARRAY(struct lane_line) lines;       /* pinned ones first */
    size_t pinned_count;
    size_t first_scrolled; /* the line at the top, below the pinned ones */
    struct buffer filter;

    int gutter_width;
    struct area overview, bookmarks, graphs, details; /* as last drawn */
    struct cells overview_cells;
    ARRAY(struct tally) tallies; /* scratch: one for each column */

    lane_id first_selected;
    bool was_drawn;
    bool shows_letters;
    bool has_cursor;      /* until it first moves, the detail pane sums the trace up */
    bool is_cursor_exact; /* it was sent to a time, and not just to a column */
    bool is_in_details;
    bool was_entered_by_mouse; /* and so the pane is left when the pointer returns to the lanes */
    struct sheet sheet;
    struct summary_pane summary;

    bool is_selecting;
    int64_t anchor_ns; /* where the range being selected began */

    lane_id walk_scope; /* kept while `]` moves the selection about; 0 for the selected lane's */
    struct mark ranked; /* where `)` last stopped; from anywhere else it starts with the longest */
    lane_id ranked_scope; /* that it walks */
    lane_id matches;
    lane_id path;             /* the critical path that the Why view pinned, or 0 */
    lane_id first_extra_lane; /* or 0 if no lane has been made on demand */

    lane_id hovered_lane; /* under the mouse; 0 once a key is used */
    int hovered_row;
    bool is_pressed;
    int64_t pressed_ns;
};

static inline struct timeline *timeline_of(struct app *app)
{
    return app_state(app, VIEW_TIMELINE);
}

/* layout.c */

struct lane_setting *lane_setting(struct app *app, lane_id lane);
bool lane_can_fold(const struct lane *lane);

/* A group of lanes that have too little in common to be drawn as one. */
bool is_drawer(const struct trace *trace, const struct lane *lane);

/* A thread with neither states nor samples, as in a Chrome trace: its intervals are all that it
 * has. */
bool is_thread_of_slices(const struct trace *trace, lane_id lane);

/* Once, when the size of the screen is first known: unfolds groups that there is room for. */
void layout_fill(struct app *app, int room);

/* Lists the lines and gives them heights for `room` rows. The selected lane ends up among them. */
void layout_lines(struct app *app, int room);

/* Scrolls to the selected line, and gives each line that fits its area. */
void layout_place(struct app *app, struct area area);

/* The position in `lines` of the selected lane. There must be a line. */
size_t layout_selected(struct app *app);

/* Selects the line that shows a lane, unfolding as little as that needs. */
void layout_select(struct app *app, lane_id lane);

/* paint_*.c: each fills the graph of one lane */

struct painter {
    struct trace *trace;
    struct frames *frames;
    const struct place *place;
    struct timeline *timeline;
    struct cells cells;
};

/* Reads rows of a lane into the timeline's scratch: just `row`, or with `and_rest` all from it. */
const struct tally *painter_read(const struct painter *painter, lane_id lane, int row,
                                 bool and_rest);

/* Those that return a number tell how many events in view lie under others, for want of rows. */
int64_t paint_lane(const struct painter *painter, const struct lane_line *line, struct area graph,
                   struct area gutter);
int64_t paint_spans(const struct painter *painter, lane_id lane, struct area graph);

void paint_density(const struct painter *painter, lane_id lane, struct area graph);
void paint_load(const struct painter *painter, lane_id lane, struct area graph);
void paint_counter(const struct painter *painter, lane_id lane, struct area graph,
                   struct area gutter);
int64_t paint_thread(const struct painter *painter, lane_id thread, struct area graph,
                     struct area gutter);

void paint_path(const struct painter *painter, lane_id path, struct area graph);
void light_path(const struct painter *painter, lane_id thread, struct area row);

/* The height of a column that shows a share of `rows` rows. */
int eighths_of(double share, int rows);

/* How many rows of a graph each packed row takes: two where there is room for messages. */
int rows_per_track(const struct trace *trace, lane_id lane, int height);

/* ruler.c */

void draw_overview(struct app *app, struct area row);
void draw_ruler(struct app *app, struct area row);

/* bookmark_row.c */

void draw_bookmarks(struct app *app, struct area row);
void click_bookmark(struct app *app, int column);

/* hover.c: fills the sheet of the detail pane */

void write_hover(struct app *app, struct sheet *sheet, bool is_in_full);

/* The stack that those details give for the lane in focus. */
struct frame_choice hovered_frame(struct app *app);

/* summary.c: the findings, in the detail pane */

extern const struct action summary_actions[];

bool summary_is_shown(struct app *app);
bool summary_work(struct app *app);

/* Waits for all of them. */
const struct findings *summary_findings(struct app *app);

/* Returns a note on what is out of sight. */
struct label summary_draw(struct app *app, struct area area, int label_width);

/* Gives the keys to the summary, or back to the lanes. */
void summary_toggle(struct app *app, int unused);

/* NULL while the lanes have the keys. */
const struct finding *summary_selection(struct app *app);

void summary_mouse(struct app *app, const struct user_input *input);
void summary_print(struct app *app, struct buffer *out);

/* view.c, draw.c, mouse.c */

void change_lane(struct app *app, int lines);

void timeline_draw(struct app *app, struct area area);
void timeline_mouse(struct app *app, const struct user_input *input);

/* navigate.c: the cursor, the viewport and the range */

struct range cursor_cell(const struct app *app);

/* What a row of a lane shows at the cursor; with a negative row, what all its rows do. */
struct tally tally_at_cursor(struct app *app, lane_id lane, int row);

void move_cursor_to(struct app *app, int64_t time_ns);
void move_cursor(struct app *app, int columns);
void pan(struct app *app, int eighths);
void zoom(struct app *app, int steps_in);
void zoom_to_all(struct app *app, int unused);
void zoom_to_range(struct app *app, int unused);
void toggle_range(struct app *app, int unused);

/* Zooms to a range and makes it the range, as part of a step that was already remembered. */
void take_range(struct app *app, struct range range, string_id name);

/* The range being selected, from the anchor's cell to the cursor's. */
struct range range_being_selected(struct app *app);

/* events.c: going from event to event */

void select_event(struct app *app, const struct mark *mark);
void take_range_of(struct app *app, const struct mark *mark);
void enter_event(struct app *app, int unused);
void step_signpost(struct app *app, int direction);
void step_same(struct app *app, int direction);
void step_by_length(struct app *app, int direction);
void step_in_lane(struct app *app, int direction);
void step_match(struct app *app, int direction);
void go_to_waker(struct app *app, int unused);
void timeline_search(struct app *app, struct text text);

/* choosing.c, follow.c, spelling.c */

bool timeline_choose(struct app *app, enum choice choice, const char *name, struct error *error);
void timeline_spell(struct app *app, struct spot *spot);
void timeline_follow(struct app *app, enum follow_step step);

#endif
