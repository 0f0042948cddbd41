/* What the reports share: a document, the selection that the options make of it, and its tree. */
#ifndef TUI_REPORTS_REPORT_H
#define TUI_REPORTS_REPORT_H

#include "core/query/calls/calltree.h"
#include "core/query/calls/sample_counts.h"
#include "core/query/events/signposts.h"
#include "core/query/filter.h"
#include "core/query/metrics.h"
#include "tui/app/document.h"
#include "tui/reports/settings.h"

#define SELECTING_OPTIONS \
    OPTION_RANGE, OPTION_SIGNPOST, OPTION_DURING, OPTION_THREAD, OPTION_PROCESS
#define REPORT_OPTIONS                                                                \
    LOADING_OPTIONS, SELECTING_OPTIONS, OPTION_FORMAT, OPTION_FAIL_IF, OPTION_ANYWAY, \
        OPTION_NO_INLINE
#define STACK_OPTIONS                                                                  \
    OPTION_METRIC, OPTION_KIND, OPTION_BY_COUNT, OPTION_OWN_THREAD, OPTION_ALL_STATES, \
        OPTION_HIDE_SYSTEM, OPTION_FOCUS, OPTION_CHARGE, OPTION_PRUNE

#define EVERY_METRIC "all"

struct report {
    struct invocation *invocation;
    struct report_settings settings;
    struct progress progress;
    struct document *document;
    struct selection selection;
    struct lane_list signposts;     /* those that --signpost names */
    struct instance_list instances; /* those in the range with a length, or of --during */
    struct buffer subject;          /* "App.trace, 12 instances of decode covering 1.52 s" */
    struct calltree tree;
    struct cut_list cuts;       /* for its options to borrow */
    function_id focus;          /* what --focus names, or 0 */
    struct report *counterpart; /* the other side of a comparison, or NULL */
    struct event_source events; /* that the tree is of; zeroed for samples */
    enum unit unit;             /* of its weights */
    bool knows_states;          /* of the samples in the tree */
    struct count_doubt count_doubt;
    void *context; /* for a `print` that needs more */
};

/* Call report_close() whether or not this succeeds. */
bool report_open(struct report *report, struct invocation *invocation,
                 const struct load_request *request, const struct report_settings *settings);
enum exit_status report_close(struct report *report);

/* Calls `print`. With --fail-if it does so twice: first with no output, for all the rows that a
 * script could get, since a table and --limit leave some out. */
bool report_print(struct report *report, bool (*print)(struct report *report));

/* All of a report on one trace. `print` sets the invocation's error if it fails. */
enum exit_status report_run(struct invocation *invocation, struct report_settings settings,
                            bool (*print)(struct report *report));

bool report_has_option(const struct report *report, enum option option);

static inline struct trace *report_trace(const struct report *report)
{
    return report->document->trace;
}

static inline bool report_is_table(const struct report *report)
{
    return format_is_for_people(report->invocation->format);
}

/* Fails, saying that the trace has none of `what` and what to do. */
bool report_lacks(const struct report *report, const char *what, enum lack lack);

/* The events that --kind names. */
bool report_find_kind(struct report *report, struct event_source *source);

/* Builds `report->tree` from the selection's events of that kind, or else its samples. If the trace
 * has none, it takes the events that make the best tree. */
bool report_build_tree(struct report *report);
bool report_build_tree_from(struct report *report, struct profile *empty); /* which it fills */
bool report_build_tree_of(struct report *report, const struct profile *profile);

/* The rows of `report->tree`, with no title. */
void report_print_tree(struct report *report, enum unit unit);

/* Those that --signpost names, or else all. */
bool report_summarize_signposts(struct report *report, struct signpost_summary *summary);

/* A line of prose, which only a table has. */
void report_say(const struct report *report, const char *format, ...) PRINTF_LIKE(2, 3);
void report_skip_line(const struct report *report);

/* On stderr, in every format. */
void report_warn(const struct report *report, const char *message);

/* The subject and then `finding`, above a table. */
void report_print_title(const struct report *report, const char *finding);

/* Where rows go. Call printer_finish() after the last. */
struct printer report_printer(const struct report *report);

/* The first `most` rows, as one table. */
void report_print_first(const struct report *report, struct rows rows, size_t most);

/* As many as the row limit allows, and how many more there are. */
void report_print_rows(const struct report *report, struct rows rows);

/* Says so, if the row limit leaves some of `count` out. */
void report_note_limit(const struct report *report, size_t count);

#endif
