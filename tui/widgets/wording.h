/* What several lists say in the same words. */
#ifndef TUI_WIDGETS_WORDING_H
#define TUI_WIDGETS_WORDING_H

#include "core/query/thread_time.h"
#include "core/query/threads/scheduling.h"
#include "tui/widgets/pane.h"

#define WIDEN_THE_RANGE "On the timeline, x clears the range and 0 shows the whole trace."

/* With as many digits as tell apart the events of the range. */
struct row_cell time_in_range(int64_t time_ns, struct range range);

/* "31.4 ms", or "≈ 31.0 ms" if it is an estimate. The cell is empty with BASIS_NONE. */
struct row_cell cell_with_basis(const struct trace *trace, int64_t amount, enum basis basis);
struct label amount_with_basis(const struct trace *trace, int64_t amount, enum basis basis,
                               enum medium medium);

/* As the timeline names it, but abridged in print. */
void add_thread_name(struct buffer *out, const struct selection *selection, owner_id thread,
                     enum medium medium);

/* "kworker (priority 120)", or as much as is known. */
void add_rival(struct buffer *out, const struct selection *selection, struct rival rival,
               enum medium medium);

/* The same, in columns for scripts. */
void add_rival_fields(struct row *row, struct rival rival);

/* Nothing if there is no text. */
void write_detail(struct sheet *sheet, const char *label, struct text text);

/* "Main Thread of PhotoLab (501), 0x1a2b". */
void write_thread_detail(struct sheet *sheet, const char *label, struct trace *trace,
                         owner_id thread);

/* A line for each frame if the details are entered, and otherwise one for all. */
void write_stack_detail(struct sheet *sheet, const struct pane *pane, stack_id stack);

/* What comes before the name of an event's `waker`. */
const char *waker_words(const struct trace *trace);

#endif
