/* The recordings that `diff` compares: which they are, and whether they can be compared. */
#ifndef TUI_REPORTS_DIFF_SIDES_H
#define TUI_REPORTS_DIFF_SIDES_H

#include "tui/reports/comparison.h"

struct diff_input {
    enum recording_side side;
    struct load_request request;
    struct report report;
};

/* The old ones come first. */
struct diff_inputs {
    struct diff_input *items;
    size_t count, capacity;
};

/* From the command line. A failure is one of usage. */
bool diff_inputs_read(struct diff_inputs *inputs, struct invocation *invocation);

/* Call diff_inputs_close() whether or not this succeeds. */
bool diff_inputs_open(struct diff_inputs *inputs, struct invocation *invocation,
                      const struct report_settings *settings);
enum exit_status diff_inputs_close(struct diff_inputs *inputs);

/* Makes them all weigh their samples by one metric. */
bool diff_inputs_agree_on_metric(struct diff_inputs *inputs);

/* Fails for data that is incomplete or unlike. With --anyway it warns, and leaves out of the
 * comparison what only some of them have. */
bool diff_inputs_check(struct diff_inputs *inputs, struct comparison *comparison);

#endif
