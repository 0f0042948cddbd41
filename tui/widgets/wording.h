/* What several panes say in the same words. */
#ifndef TUI_WIDGETS_WORDING_H
#define TUI_WIDGETS_WORDING_H

#include "core/query/thread_time.h"
#include "tui/widgets/table.h"

#define WIDEN_THE_RANGE "On the timeline, x clears the range and 0 shows the whole trace."

/* With as many digits as tell apart the events of the range. */
struct label time_in_range(int64_t time_ns, struct range range);

/* "31.4 ms", or "≈ 31.0 ms" if it is an estimate. */
struct label amount_with_basis(const struct trace *trace, int64_t amount, enum basis basis);

/* Nothing if there is no text. */
void write_detail(struct sheet *sheet, const char *label, struct text text);

/* "Main Thread of PhotoLab (501), 0x1a2b". */
void write_thread_detail(struct sheet *sheet, const char *label, struct trace *trace,
                         owner_id thread);

/* A line for each frame if the details are entered, and otherwise one for all. */
void write_stack_detail(struct sheet *sheet, const struct pane *pane, stack_id stack);

#endif
