#include "tui/reports/diff_sides.h"

#include "core/query/memory/memory.h"
#include "core/query/metrics.h"
#include "core/query/overview.h"

#define SEPARATOR "vs"
#define USAGE "usage: lanescope diff OLD NEW, or OLD... vs NEW..., or --run OLD --run NEW FILE"

/* ---- The command line ---- */

static bool add_input(struct diff_inputs *inputs, struct diff_input input, struct error *error)
{
    const char *path = input.request.inputs.items[0];
    ARRAY_EACH (const struct diff_input, known, inputs) {
        if (strcmp(known->request.inputs.items[0], path) != 0)
            continue;
        if (strcmp(path, "-") == 0)
            return FAIL(error, "stdin cannot be read twice; save it to a file first");
        if (known->side == input.side && known->request.run == input.request.run)
            return FAIL(error, "%s is given twice for one side, which would hide its noise", path);
    }
    ARRAY_PUSH(inputs, input);
    return true;
}

/* Each of the files' runs, which are listed as in "1,2,3". */
static bool add_side(struct diff_inputs *inputs, struct invocation *invocation,
                     enum recording_side side, struct path_list files, const char *runs)
{
    for (size_t i = 0; i < files.count; i++) {
        struct diff_input input = {side, invocation->request};
        input.request.inputs = (struct path_list){files.items + i, 1};
        const char *next = runs;
        do {
            const struct text run = {next, next ? strcspn(next, ",") : 0};
            if (runs && !text_to_positive(run, &input.request.run))
                return FAIL(&invocation->error,
                            "--run takes the number of a run, or several as in 1,2,3; not '%s'",
                            runs);
            if (!add_input(inputs, input, &invocation->error))
                return false;
            next = next && next[run.length] ? next + run.length + 1 : NULL;
        } while (next);
    }
    return true;
}

bool diff_inputs_read(struct diff_inputs *inputs, struct invocation *invocation)
{
    const struct path_list files = invocation->request.inputs;
    const struct path_list runs = option_values(&invocation->arguments, OPTION_RUN);
    struct path_list old = {files.items, 1}, new = {files.items + files.count - 1, 1};
    if (files.count > 2) {
        while (old.count < files.count && strcmp(files.items[old.count], SEPARATOR) != 0)
            old.count++;
        if (old.count + 1 >= files.count)
            return FAIL(&invocation->error, USAGE);
        new = (struct path_list){files.items + old.count + 1, files.count - old.count - 1};
    }
    if (runs.count > 2 || (files.count == 1 && runs.count != 2))
        return FAIL(&invocation->error, USAGE);
    return add_side(inputs, invocation, SIDE_OLD, old, runs.count ? runs.items[0] : NULL) &&
           add_side(inputs, invocation, SIDE_NEW, new,
                    option_value(&invocation->arguments, OPTION_RUN));
}

bool diff_inputs_open(struct diff_inputs *inputs, struct invocation *invocation,
                      const struct report_settings *settings)
{
    ARRAY_EACH (struct diff_input, input, inputs) {
        if (!report_open(&input->report, invocation, &input->request, settings))
            return false;
        input->report.document->stacks.merges_unnamed = true;
        input->report.counterpart =
            &inputs->items[input->side == SIDE_OLD ? inputs->count - 1 : 0].report;
    }
    return true;
}

enum exit_status diff_inputs_close(struct diff_inputs *inputs)
{
    enum exit_status status = EXIT_DONE;
    ARRAY_EACH (struct diff_input, input, inputs)
        if (input->report.invocation)
            status = report_close(&input->report);
    ARRAY_CLEAR(inputs);
    return status;
}

/* ---- One metric ---- */

static const struct metric_info *metric_of(const struct report *report)
{
    return trace_metric(report_trace(report), report->selection.metric);
}

static metric_id metric_like(const struct report *report, const struct metric_info *other)
{
    const struct trace *trace = report_trace(report);
    const metric_id id = other->name ? trace_find_metric(trace, other->name) : 0;
    return trace_metric(trace, id)->unit == other->unit ? id : 0;
}

/* If they all have it. */
static bool take_metric(struct diff_inputs *inputs, const struct metric_info *metric)
{
    ARRAY_EACH (const struct diff_input, input, inputs)
        if (!metric_like(&input->report, metric))
            return false;
    ARRAY_EACH (struct diff_input, input, inputs) {
        input->report.selection.metric = metric_like(&input->report, metric);
        trace_choose_metric(report_trace(&input->report), metric->name);
    }
    return true;
}

/* Which counter fires first, and so is the default, can differ between two recordings alike. */
bool diff_inputs_agree_on_metric(struct diff_inputs *inputs)
{
    const struct report *first = &inputs->items[0].report;
    if (!report_has_option(first, OPTION_METRIC) && !take_metric(inputs, metric_of(first)))
        take_metric(inputs, metric_of(first->counterpart));
    ARRAY_EACH (const struct diff_input, input, inputs) {
        const struct trace *a = report_trace(first), *b = report_trace(&input->report);
        const struct metric_info *old = metric_of(first), *new = metric_of(&input->report);
        if (!metrics_are_alike(old, new))
            return FAIL(&first->invocation->error,
                        "the samples of %s are weighed in %s and those of %s in %s; record both "
                        "with the same %s",
                        buffer_string(&first->subject), metric_counted(old),
                        buffer_string(&input->report.subject), metric_counted(new),
                        a->has_clock && b->has_clock ? "template" : "tool");
        if (metric_is_unnamed(new))
            report_warn(&input->report,
                        "it does not say which event it counts, so that is taken to be the same on "
                        "both sides; compare the .trace bundles to be sure");
    }
    return true;
}

/* ---- Incomplete and unlike data ---- */

static bool object(const struct report *report, const char *format, ...) PRINTF_LIKE(2, 3);

static bool object(const struct report *report, const char *format, ...)
{
    struct buffer reason = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&reason, format, arguments);
    va_end(arguments);
    const bool goes_on = report_has_option(report, OPTION_ANYWAY);
    if (goes_on)
        report_warn(report, reason.data);
    else
        error_set(&report->invocation->error, "%s: %s; record it again, or give --anyway",
                  report_trace(report)->title, reason.data);
    buffer_clear(&reason);
    return goes_on;
}

static bool check_likeness(const struct report *report, const struct report *first)
{
    struct trace *trace = report_trace(report), *other = report_trace(first);
    const struct warning_info *loss = trace_loss(trace);
    if (loss && !object(report, "it is incomplete (%s), so its figures are too small", loss->name))
        return false;
    if (trace->default_metric && other->default_metric &&
        overview_is_wall_time(trace) != overview_is_wall_time(other) &&
        !object(report, "only %s has samples of threads that wait",
                overview_is_wall_time(trace) ? "it" : other->title))
        return false;
    const enum allocation_level level = memory_level(trace), other_level = memory_level(other);
    return level == LEVEL_NONE || other_level == LEVEL_NONE || level == other_level ||
           object(report, "its allocations are %s, and those of %s are %s",
                  allocation_level_name(level), other->title, allocation_level_name(other_level));
}

static bool has_figures(const struct comparison *comparison, size_t recording,
                        enum figure_kind kind)
{
    ARRAY_EACH (const struct figure, figure, &comparison->figures)
        if (figure->name.kind == kind && figure_reading(figure, recording).is_taken)
            return true;
    return false;
}

/* A recording without hangs cannot be told from one that did not look for them, so they are not
 * here. Nor is it a fault that a program has gained something to measure. */
static bool check_kind(struct diff_inputs *inputs, struct comparison *comparison,
                       enum figure_kind kind, const char *what)
{
    const struct diff_input *having = NULL, *lacking = NULL;
    for (size_t i = inputs->count; i-- > 0;)
        *(has_figures(comparison, i, kind) ? &having : &lacking) = &inputs->items[i];
    if (!having || !lacking)
        return true;
    const char *title = report_trace(&having->report)->title;
    /* A launch, say, may only happen to touch the selection. */
    const bool is_narrowed =
        kind != FIGURE_SIGNPOST &&
        options_given(&having->report.invocation->arguments,
                      OPTION_LIST(OPTION_RANGE, OPTION_SIGNPOST, OPTION_DURING));
    if (is_narrowed || (having->side == SIDE_NEW && lacking->side == SIDE_OLD)) {
        print_line(having->report.invocation->err,
                   "lanescope: warning: only the %s trace has %s, so they are not compared",
                   having->side == SIDE_OLD ? "old" : "new", what);
    } else if (!object(&lacking->report, "it has no %s, and %s has", what, title)) {
        return false;
    }
    ARRAY_EACH (struct figure, figure, &comparison->figures)
        figure->is_left_out |= figure->name.kind == kind;
    return true;
}

static bool check_samples(const struct diff_inputs *inputs, const struct comparison *comparison)
{
    const struct report *having = NULL, *lacking = NULL;
    ARRAY_EACH (const struct diff_input, input, inputs) {
        const struct report *report = &input->report;
        /* Brief instances may well fall between samples. */
        const bool is_empty = has_figures(comparison, 0, FIGURE_TOTAL) && !report->events.lane &&
                              !report->instances.count &&
                              !report_has_option(report, OPTION_PRUNE) &&
                              !calltree_node(&report->tree, ROOT_NODE)->count;
        *(report_trace(report)->default_metric && !is_empty ? &having : &lacking) = report;
    }
    return !having || !lacking || report_has_option(having, OPTION_KIND) ||
           object(lacking, "it has no samples%s, and %s has",
                  report_trace(lacking)->default_metric ? " in the selection" : "",
                  report_trace(having)->title);
}

/* A run that used to finish and now has to be stopped has no rate worth comparing. */
static bool check_endings(const struct diff_inputs *inputs, const struct comparison *comparison)
{
    const struct report *exited = NULL, *stopped = NULL;
    for (size_t i = 0; i < inputs->count; i++) {
        const enum run_ending ending = comparison->recordings.items[i].exposure.ending;
        if (ending != ENDING_UNKNOWN)
            *(ending == ENDING_EXITED ? &exited : &stopped) = &inputs->items[i].report;
    }
    if (!exited || !stopped || exited->instances.count ||
        options_given(&exited->invocation->arguments,
                      OPTION_LIST(OPTION_PER, OPTION_RANGE, OPTION_ANYWAY)))
        return true;
    return FAIL(&exited->invocation->error,
                "the target of %s ran to its end, but %s was stopped; record both alike, or choose "
                "--per run or --per second",
                buffer_string(&exited->subject), buffer_string(&stopped->subject));
}

bool diff_inputs_check(struct diff_inputs *inputs, struct comparison *comparison)
{
    command_hide_progress(inputs->items[0].report.invocation);
    ARRAY_EACH (const struct diff_input, input, inputs)
        if (!check_likeness(&input->report, &inputs->items[0].report))
            return false;
    return check_samples(inputs, comparison) &&
           check_kind(inputs, comparison, FIGURE_SIGNPOST, "signposts") &&
           check_kind(inputs, comparison, FIGURE_LAUNCH, "phases of a launch") &&
           check_kind(inputs, comparison, FIGURE_MEMORY, "figures of memory") &&
           check_kind(inputs, comparison, FIGURE_LEAKS, "checks for leaks") &&
           check_endings(inputs, comparison);
}
