/* `diff`: what got slower or faster between two traces, or two runs of one. */
#include "core/query/calls/sample_counts.h"
#include "core/query/events/event_stacks.h"
#include "tui/reports/commands.h"
#include "tui/reports/comparison.h"

#define TABLE_ROWS 15

/* A function fails the check only if its growth is this share of all the old samples, so that one
 * that is new but trifling does not. */
#define LEAST_FAILING_SHARE 0.01

struct diff {
    struct report before, after;
    struct comparison_list rows;
    struct difference whole; /* of all samples */
};

static bool both_have(const struct diff *diff, enum lane_kind kind)
{
    return trace_has_lanes_of_kind(report_trace(&diff->before), kind) &&
           trace_has_lanes_of_kind(report_trace(&diff->after), kind);
}

static void forget_noise(struct function_changes *changes)
{
    changes->whole.noise = NOISE_UNKNOWN;
    ARRAY_EACH (struct function_change, change, &changes->functions)
        change->self.noise = change->total.noise = NOISE_UNKNOWN;
}

/* Unlike time and cycles, counts of events mean nothing beside those of another event. */
static bool count_the_same(const struct metric_info *a, const struct metric_info *b)
{
    const char *unnamed = unit_name(UNIT_EVENTS);
    return a->unit == b->unit &&
           (a->unit != UNIT_EVENTS || strcmp(a->name, unnamed) == 0 ||
            strcmp(b->name, unnamed) == 0 || text_equal(metric_stem(a), metric_stem(b)));
}

static const struct metric_info *metric_of(const struct report *report)
{
    return trace_metric(report_trace(report), report->selection.metric);
}

static bool take_metric(struct report *report, const struct metric_info *other)
{
    struct trace *trace = report_trace(report);
    const metric_id id = other->name ? trace_find_metric(trace, other->name) : 0;
    if (!id || trace_metric(trace, id)->unit != other->unit)
        return false;
    trace_choose_metric(trace, other->name);
    report->selection.metric = id;
    return true;
}

/* Which counter fires first, and so is the default, can differ between two recordings alike. */
static bool agree_on_metric(struct report *before, struct report *after)
{
    if (!report_has_option(after, OPTION_METRIC) && !take_metric(after, metric_of(before)))
        take_metric(before, metric_of(after));
    const struct metric_info *old = metric_of(before), *new = metric_of(after);
    return count_the_same(old, new) ||
           FAIL(&after->invocation->error,
                "the samples of %s are weighed in %s and those of %s in %s; record both with "
                "the same %s",
                report_trace(before)->title,
                old->unit == UNIT_EVENTS ? old->name : unit_name(old->unit),
                report_trace(after)->title,
                new->unit == UNIT_EVENTS ? new->name : unit_name(new->unit),
                report_trace(before)->has_clock && report_trace(after)->has_clock ? "template"
                                                                                  : "tool");
}

static void name_metric(struct report *report)
{
    const char *caption = metric_caption(report_trace(report), report->selection.metric);
    if (caption)
        buffer_printf(&report->subject, ", by %s", caption);
}

static void name_weights(struct report *report)
{
    if (report->events.lane)
        buffer_printf(&report->subject, ", by %s",
                      event_source_kind(report->events, report_trace(report)));
    else
        name_metric(report);
}

/* With no --kind, two traces that lack samples are compared by the events that each would show. */
static bool have_like_events(const struct diff *diff)
{
    struct trace *old = report_trace(&diff->before), *new = report_trace(&diff->after);
    struct event_source a, b;
    return !trace_has_lanes_of_kind(old, LANE_SAMPLES) &&
           !trace_has_lanes_of_kind(new, LANE_SAMPLES) &&
           event_source_for_tree(&a, old, ROOT_LANE) && event_source_for_tree(&b, new, ROOT_LANE) &&
           a.kind != LANE_SIGNPOSTS &&
           strcmp(event_source_kind(a, old), event_source_kind(b, new)) == 0;
}

static bool compare_functions(struct diff *diff)
{
    struct report *before = &diff->before, *after = &diff->after;
    const char *kind = option_value(&after->invocation->arguments, OPTION_KIND);
    if (both_have(diff, LANE_SAMPLES) && (!kind || strcmp(kind, "samples") == 0) &&
        !agree_on_metric(before, after))
        return false;
    const bool have_clocks = report_trace(before)->has_clock && report_trace(after)->has_clock;
    before->document->stacks.merges_unnamed = after->document->stacks.merges_unnamed = true;
    before->counterpart = after;
    after->counterpart = before;
    if (!report_build_tree(before) || !report_build_tree(after))
        return false;
    const enum unit unit = after->unit;
    if (before->unit != unit)
        return FAIL(&after->invocation->error,
                    "only one trace has lengths for those events; compare them with --by-count");
    name_weights(before);
    name_weights(after);
    /* Doing a thing more often is not doing it more slowly. */
    const double before_count =
        after->instances.count ? (double)before->instances.count / (double)after->instances.count
                               : 1;
    struct function_changes changes = {0};
    changes_of_functions(&changes, &before->tree, before_count, &after->tree);
    /* Events are measured and not sampled, and one run does not tell how they vary. */
    if (after->events.lane || (!have_clocks && !sample_counts_are_knowable(unit)))
        forget_noise(&changes);
    comparisons_add_functions(&diff->rows, &changes, unit);
    diff->whole = changes.whole;
    ARRAY_CLEAR(&changes.functions);
    return true;
}

static bool compare_signposts(struct diff *diff)
{
    struct signpost_summary before = {0}, after = {0};
    struct signpost_changes changes = {0};
    const bool is_measured = report_summarize_signposts(&diff->before, &before) &&
                             report_summarize_signposts(&diff->after, &after);
    if (is_measured)
        changes_of_signposts(&changes, &before, &after);
    ARRAY_EACH (const struct signpost_change, change, &changes) {
        struct trace *trace = report_trace(change->after ? &diff->after : &diff->before);
        const struct signpost_name name = signpost_name_of(
            trace, (change->after ? change->after : change->before)->example->lane);
        ARRAY_PUSH(&diff->rows, (struct comparison){
                                    .kind = "signpost",
                                    .measure = "mean",
                                    .name = trace_string(trace, name.name),
                                    .subsystem = trace_string(trace, name.subsystem),
                                    .category = trace_string(trace, name.category),
                                    .unit = UNIT_NS,
                                    .difference = change->mean_ns,
                                    .is_one_sided = !change->before || !change->after,
                                });
    }
    ARRAY_CLEAR(&changes);
    signpost_summary_clear(&before);
    signpost_summary_clear(&after);
    return is_measured;
}

/* Whether a function's growth says little of the program: it is trifling, or it is work that moved
 * there, in a program that got faster or to a function that is new or was renamed. */
static bool is_excused(struct difference function, struct difference whole)
{
    if ((double)(function.after - function.before) < LEAST_FAILING_SHARE * (double)whole.before)
        return true;
    return difference_is_real(whole) ? whole.after < whole.before : !function.before;
}

/* Marks the rows that fail the check, and returns how many. */
static int64_t judge(struct diff *diff, double failing_percent)
{
    int64_t count = 0;
    ARRAY_EACH (struct comparison, row, &diff->rows) {
        row->fails = !row->is_one_sided && difference_is_real(row->difference) &&
                     difference_percent(row->difference) > failing_percent &&
                     !(row->image && is_excused(row->difference, diff->whole));
        count += row->fails;
    }
    return count;
}

/* What only one side has cannot be compared, and a check that passes should not hide that. */
static void warn_if_one_sided(const struct diff *diff, enum lane_kind kind, const char *what)
{
    const bool is_in_old = trace_has_lanes_of_kind(report_trace(&diff->before), kind);
    command_hide_progress(diff->after.invocation);
    if (is_in_old != trace_has_lanes_of_kind(report_trace(&diff->after), kind))
        print_line(diff->after.invocation->err,
                   "lanescope: warning: only the %s trace has %s, so they are not compared",
                   is_in_old ? "old" : "new", what);
}

static bool compare(struct diff *diff, int64_t *failure_count)
{
    const bool has_kind = report_has_option(&diff->after, OPTION_KIND);
    const bool has_stacks = has_kind || both_have(diff, LANE_SAMPLES) || have_like_events(diff);
    const bool has_signposts = !has_kind && both_have(diff, LANE_SIGNPOSTS);
    if (!has_stacks && !has_signposts)
        return FAIL(&diff->after.invocation->error,
                    "%s and %s have neither samples nor signposts in common; see what each holds "
                    "with `lanescope info`",
                    report_trace(&diff->before)->title, report_trace(&diff->after)->title);
    if ((has_stacks && !compare_functions(diff)) || (has_signposts && !compare_signposts(diff)))
        return false;
    if (!has_kind) {
        warn_if_one_sided(diff, LANE_SAMPLES, "samples");
        warn_if_one_sided(diff, LANE_SIGNPOSTS, "signposts");
    }
    if (diff->after.settings.failing_percent >= 0)
        *failure_count = judge(diff, diff->after.settings.failing_percent);
    report_say(&diff->before, "Old: %s", buffer_string(&diff->before.subject));
    report_say(&diff->after, "New: %s", buffer_string(&diff->after.subject));
    comparisons_print(&diff->after, &diff->rows, "Old", "New");
    return true;
}

static bool read_requests(struct invocation *invocation, struct load_request *before,
                          struct load_request *after)
{
    const struct path_list files = invocation->request.inputs;
    const struct path_list runs = option_values(&invocation->arguments, OPTION_RUN);
    if (files.count > 2 || runs.count > 2 || (files.count == 1 && runs.count != 2))
        return FAIL(&invocation->error,
                    "usage: lanescope diff OLD NEW, or lanescope diff --run OLD --run NEW FILE");
    *before = *after = invocation->request;
    before->inputs = (struct path_list){files.items, 1};
    after->inputs = (struct path_list){files.items + files.count - 1, 1};
    if (strcmp(before->inputs.items[0], "-") == 0 && strcmp(after->inputs.items[0], "-") == 0)
        return FAIL(&invocation->error, "stdin cannot be read twice; save it to a file first");
    return runs.count < 2 || option_read_run(runs.items[0], &before->run, &invocation->error);
}

static enum exit_status run_diff(struct invocation *invocation)
{
    struct load_request before, after;
    struct report_settings settings = {TABLE_ROWS};
    if (!read_requests(invocation, &before, &after) || !report_read_settings(&settings, invocation))
        return EXIT_USAGE;

    struct diff diff = {.after = {invocation}};
    int64_t failure_count = 0;
    if (!report_open(&diff.before, invocation, &before, &settings) ||
        !report_open(&diff.after, invocation, &after, &settings) || !compare(&diff, &failure_count))
        error_set(&invocation->error, "cancelled"); /* unless it says why */
    ARRAY_CLEAR(&diff.rows);
    report_close(&diff.before);
    if (report_close(&diff.after) != EXIT_DONE)
        return EXIT_FAILED;
    if (!failure_count)
        return EXIT_DONE;
    error_set(&invocation->error, "%s grew by more than %g%%",
              format_counted(failure_count, "figure").text, settings.failing_percent);
    return EXIT_REGRESSION;
}

const struct command diff_command = {
    .name = "diff",
    .synopsis = "OLD NEW | --run OLD --run NEW FILE",
    .summary = "show what got slower or faster",
    .options = OPTION_LIST(REPORT_OPTIONS, STACK_OPTIONS, OPTION_BY_IMAGE, OPTION_FAIL_OVER,
                           OPTION_LIMIT_ROWS),
    .run = run_diff,
};
