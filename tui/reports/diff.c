/* `diff`: what got slower or faster between some recordings and others. */
#include "core/base/arith.h"
#include "core/query/events/event_stacks.h"
#include "tui/reports/commands.h"
#include "tui/reports/diff_sides.h"

#include <assert.h>

#define TABLE_ROWS 15

struct diff {
    struct invocation *invocation;
    struct diff_inputs inputs;
    enum per wish;
    struct comparison comparison;
};

/* ---- Measuring ---- */

static bool all_have_samples(const struct diff *diff)
{
    ARRAY_EACH (const struct diff_input, input, &diff->inputs)
        if (!trace_has_lanes_of_kind(report_trace(&input->report), LANE_SAMPLES))
            return false;
    return true;
}

/* With no --kind, traces that lack samples are compared by the events that each would show. */
static bool have_like_events(const struct diff *diff)
{
    const char *kind = NULL;
    ARRAY_EACH (const struct diff_input, input, &diff->inputs) {
        struct trace *trace = report_trace(&input->report);
        struct event_source source;
        const bool has_events = trace_has_lanes_of_kind(trace, LANE_INTERVALS) ||
                                trace_has_lanes_of_kind(trace, LANE_LOGS);
        if (!has_events || trace_has_lanes_of_kind(trace, LANE_SAMPLES) ||
            !event_source_for_tree(&source, trace, ROOT_LANE) || source.kind == LANE_SIGNPOSTS ||
            (kind && strcmp(kind, event_source_kind(source, trace)) != 0))
            return false;
        kind = event_source_kind(source, trace);
    }
    return true;
}

static bool measure_events(struct diff *diff, struct report *report)
{
    struct listing listing;
    listing_init(&listing, &report->document->frames, report->events,
                 range_set_hull(&report->selection.time));
    const bool is_loaded = listing_load(&listing, &report->progress) &&
                           listing_keep_selected(&listing, &report->selection, &report->progress);
    if (is_loaded)
        measure_instances(&diff->comparison, &listing);
    listing_clear(&listing);
    return is_loaded;
}

static bool measure_stacks(struct diff *diff, struct report *report)
{
    struct profile profile = {.keeps_weights_apart = true};
    const bool is_measured =
        report_build_tree_from(report, &profile) &&
        (report->unit == diff->inputs.items[0].report.unit ||
         FAIL(&diff->invocation->error,
              "only one trace has lengths for those events; compare them with --by-count")) &&
        measure_tree(&diff->comparison,
                     (struct measured_tree){&report->tree, &profile, report->unit,
                                            report->events.lane, report->count_doubt},
                     &report->progress);
    profile_clear(&profile);
    /* The options that cut a tree say nothing of which events to keep. */
    const bool has_lengths =
        report->events.lane && report->unit == UNIT_NS &&
        !options_given(&diff->invocation->arguments, OPTION_LIST(OPTION_FOCUS, OPTION_PRUNE));
    return is_measured && (!has_lengths || measure_events(diff, report));
}

static bool measure_signposts(struct diff *diff, struct report *report)
{
    if (!trace_has_lanes_of_kind(report_trace(report), LANE_SIGNPOSTS))
        return true;
    struct signpost_summary summary;
    const bool is_summed = report_summarize_signposts(report, &summary);
    if (is_summed)
        measure_instances(&diff->comparison, &summary.listing);
    signpost_summary_clear(&summary);
    return is_summed;
}

static bool measure_the_rest(struct diff *diff, struct report *report)
{
    struct comparison *comparison = &diff->comparison;
    const struct selection *selection = &report->selection;
    if (!measure_signposts(diff, report) ||
        !measure_stalls(comparison, selection, &report->progress))
        return false;
    /* Memory belongs to no thread. */
    return report_has_option(report, OPTION_THREAD) ||
           (measure_findings(comparison, selection, &report->document->stacks, &report->progress) &&
            measure_allocations(comparison, selection, &report->progress));
}

static bool measure(struct diff *diff)
{
    const char *kind = option_value(&diff->invocation->arguments, OPTION_KIND);
    const bool has_samples = all_have_samples(diff) && (!kind || strcmp(kind, "samples") == 0);
    const bool has_stacks = kind || has_samples || have_like_events(diff);
    if (has_samples && !diff_inputs_agree_on_metric(&diff->inputs))
        return false;
    ARRAY_EACH (struct diff_input, input, &diff->inputs) {
        struct report *report = &input->report;
        comparison_add_recording(&diff->comparison,
                                 recording_of(input->side, &report->selection, &report->instances));
        if ((has_stacks && !measure_stacks(diff, report)) ||
            (!kind && !measure_the_rest(diff, report)))
            return false;
    }
    return true;
}

static bool check_something_is_left(const struct diff *diff)
{
    ARRAY_EACH (const struct figure, figure, &diff->comparison.figures)
        if (!figure->is_left_out)
            return true;
    const struct report *first = &diff->inputs.items[0].report;
    return FAIL(&diff->invocation->error,
                "%s and %s have nothing in common to compare; see what each holds with `lanescope "
                "info`, and name any other events with --kind",
                report_trace(first)->title, report_trace(first->counterpart)->title);
}

/* ---- Telling ---- */

static void print_input(const struct diff_input *input, struct exposure exposure)
{
    static const char *const endings[] = {[ENDING_UNKNOWN] = "",
                                          [ENDING_EXITED] = " until its target exited",
                                          [ENDING_HALTED] = " until it was stopped"};
    const struct report *report = &input->report;
    struct trace *trace = report_trace(report);
    struct buffer line = {0};
    buffer_add(&line, buffer_text(&report->subject));
    if (exposure.duration_ns && !report->instances.count)
        buffer_printf(&line, ", %s%s", format_duration(exposure.duration_ns).text,
                      report_has_option(report, OPTION_RANGE) ? "" : endings[exposure.ending]);
    const char *weights = report->events.lane ? event_source_kind(report->events, trace)
                                              : metric_caption(trace, report->selection.metric);
    /* A bare number does not say what it counts. */
    if (!weights && trace->default_metric && report->unit != UNIT_NS && report->unit != UNIT_BYTES)
        weights = metric_counted(trace_metric(trace, report->selection.metric));
    if (weights)
        buffer_printf(&line, ", by %s", weights);
    report_say(report, "%s: %s", input->side == SIDE_OLD ? "Old" : "New", line.data);
    buffer_clear(&line);
}

static void print_footing(const struct report *report, const struct comparison *comparison)
{
    const struct footing footing = comparison->footing;
    bool has_sums = false;
    ARRAY_EACH (const struct figure, figure, &comparison->figures)
        has_sums |= figure->model <= MODEL_SUM && !figure->is_left_out;
    if (has_sums && footing.per == PER_RUN)
        report_say(report, "Sums are compared as totals.");
    else if (has_sums)
        report_say(report, "Sums are compared %s: the old are scaled by %.3g.",
                   footing.per == PER_SECOND ? "as rates" : "per instance",
                   1 / footing.before_count);
}

static bool print_rows(struct report *report)
{
    const struct diff *diff = report->context;
    for (size_t i = 0; i < diff->inputs.count; i++)
        print_input(&diff->inputs.items[i], diff->comparison.recordings.items[i].exposure);
    print_footing(report, &diff->comparison);
    report_print_comparison(report, &diff->comparison, "Old", "New");
    return true;
}

/* A script must hear it too, so other formats get it on stderr. */
static void advise(const struct report *report, int64_t count, const char *advice)
{
    if (!count)
        return;
    char *line = string_printf("%s grew, but the verdict is unknown. %s",
                               format_counted(count, "figure").text, advice);
    report_skip_line(report);
    report_say(report, "%s", line);
    if (!report_is_table(report))
        print_line(report->invocation->err, "lanescope: warning: %s", line);
    free(line);
}

static void print_advice(const struct report *report, const struct comparison *comparison)
{
    const bool has_counts =
        !report->count_doubt.lacks_counts && !report->count_doubt.longest_period;
    int64_t doubted = 0, repeatable = 0, others = 0;
    ARRAY_EACH (const struct figure, figure, &comparison->figures) {
        const bool is_lone_instance =
            figure->name.kind == FIGURE_SIGNPOST && figure_reading(figure, 0).lengths.count < 2;
        if (figure_is_undecided(comparison, figure, MAX(report->settings.failing_percent, 0)))
            ++*(figure->is_doubted ? &doubted : is_lone_instance ? &repeatable : &others);
    }
    advise(report, doubted,
           "A longer recording would explain it. Give --per run if both did the same work, or "
           "--per second if both were stopped.");
    advise(report, repeatable,
           "One instance does not show how they vary. Repeat the work under its signpost, or "
           "record each side five times and give OLD... vs NEW...");
    advise(report, others,
           has_counts
               ? "One recording does not show how they vary. Record each side five times, and give "
                 "OLD... vs NEW..."
               : "These weights do not show how many samples they sum. Record each side five "
                 "times, and give OLD... vs NEW...");
}

/* A comment on a pull request has no exit status and no stderr. */
static void print_outcome(const struct report *report, int64_t failure_count)
{
    const double percent = report->settings.failing_percent;
    if (report->invocation->format != FORMAT_MARKDOWN || percent < 0)
        return;
    report_skip_line(report);
    if (failure_count)
        report_say(report, "Failed: %s grew by more than %g%%.",
                   format_counted(failure_count, "figure").text, percent);
    else
        report_say(report, "Passed: no figure is known to have grown by more than %g%%.", percent);
}

/* ---- The command ---- */

static bool compare(struct diff *diff, int64_t *failure_count)
{
    assert(diff->inputs.items);
    struct comparison *comparison = &diff->comparison;
    struct report *report = &diff->inputs.items[0].report;
    if (!measure(diff) || !diff_inputs_check(&diff->inputs, comparison) ||
        !check_something_is_left(diff))
        return false;
    comparison_judge(comparison, diff->wish);
    if (diff->wish && comparison->footing.per != diff->wish)
        return FAIL(&diff->invocation->error,
                    "a recording with no clock has no rates; leave out --per second");
    if (report->settings.failing_percent >= 0)
        *failure_count = comparison_fail_over(comparison, report->settings.failing_percent);
    report->context = diff;
    if (!report_print(report, print_rows))
        return false;
    print_advice(report, comparison);
    print_outcome(report, *failure_count);
    return true;
}

static bool read_wish(struct diff *diff)
{
    const struct arguments *arguments = &diff->invocation->arguments;
    if (!option_is_given(arguments, OPTION_PER))
        return true;
    const size_t choice = option_choice(arguments, OPTION_PER, per_words);
    if (!per_words[choice])
        return FAIL(&diff->invocation->error, "--per takes run, second or instance");
    diff->wish = (enum per)(PER_RUN + choice);
    return diff->wish != PER_INSTANCE ||
           options_given(arguments, OPTION_LIST(OPTION_SIGNPOST, OPTION_DURING)) ||
           FAIL(&diff->invocation->error, "--per instance needs --signpost or --during");
}

static enum exit_status run_diff(struct invocation *invocation)
{
    struct diff diff = {invocation};
    struct report_settings settings = {TABLE_ROWS};
    if (!diff_inputs_read(&diff.inputs, invocation) || !read_wish(&diff) ||
        !report_read_settings(&settings, invocation)) {
        diff_inputs_close(&diff.inputs);
        return EXIT_USAGE;
    }
    int64_t failure_count = 0;
    if (!diff_inputs_open(&diff.inputs, invocation, &settings) || !compare(&diff, &failure_count))
        error_set(&invocation->error, "cancelled"); /* unless it says why */
    comparison_clear(&diff.comparison);
    if (diff_inputs_close(&diff.inputs) != EXIT_DONE)
        return EXIT_FAILED;
    if (!failure_count)
        return EXIT_DONE;
    error_set(&invocation->error, "%s grew by more than %g%%",
              format_counted(failure_count, "figure").text, settings.failing_percent);
    return EXIT_REGRESSION;
}

const struct command diff_command = {
    .name = "diff",
    .synopsis = "OLD NEW | OLD... vs NEW... | --run OLD --run NEW FILE",
    .summary = "show what got slower or faster",
    .options = OPTION_LIST(REPORT_OPTIONS, STACK_OPTIONS, OPTION_BY_IMAGE, OPTION_FAIL_OVER,
                           OPTION_PER, OPTION_LIMIT_ROWS),
    .reads_runs = true,
    .run = run_diff,
};
