#include "tui/reports/report.h"

#include "core/base/arith.h"
#include "core/query/advice.h"
#include "core/query/calls/breakdown.h"
#include "core/query/calls/sample_counts.h"
#include "core/query/events/during.h"
#include "core/query/events/event_stacks.h"

bool report_has_option(const struct report *report, enum option option)
{
    return option_is_given(&report->invocation->arguments, option);
}

static bool find_signposts(struct report *report)
{
    struct error *error = &report->invocation->error;
    const struct path_list names = option_values(&report->invocation->arguments, OPTION_SIGNPOST);
    for (size_t i = 0; i < names.count; i++)
        if (!signposts_find(&report->signposts, report_trace(report), names.items[i], error))
            return false;
    return true;
}

/* Narrows the selection to the instances that an option has found. */
static bool keep_instances(struct report *report, enum option option)
{
    struct instance_list *instances = &report->instances;
    size_t count = 0;
    ARRAY_EACH (const struct instance, instance, instances)
        if (instance->mark.shape == MARK_SPAN)
            instances->items[count++] = *instance;
    instances->count = count;
    selection_keep_instances(&report->selection, instances);
    report->selection.is_own_time_only = report_has_option(report, OPTION_OWN_THREAD);
    return count ||
           FAIL(&report->invocation->error, "'%s' has no instance with a beginning and an end%s",
                option_value(&report->invocation->arguments, option),
                report_has_option(report, OPTION_RANGE) ? " in that range" : "");
}

static bool keep_signposts(struct report *report)
{
    if (!report->signposts.count || report->settings.lists_signposts)
        return true;
    report->instances.count = 0;
    ARRAY_EACH (const lane_id, lane, &report->signposts)
        if (!signpost_instances(&report->instances, &report->selection, *lane, &report->progress))
            return false;
    return keep_instances(report, OPTION_SIGNPOST);
}

static bool keep_during(struct report *report)
{
    const struct path_list kinds = option_values(&report->invocation->arguments, OPTION_DURING);
    for (size_t i = 0; i < kinds.count; i++)
        if (!during_instances(&report->instances, &report->selection, kinds.items[i],
                              &report->progress, &report->invocation->error))
            return false;
    instances_drop_repeats(&report->instances);
    return !kinds.count || keep_instances(report, OPTION_DURING);
}

static bool check_clock(const struct report *report)
{
    const char *option = report_has_option(report, OPTION_RANGE)      ? "--range"
                         : report_has_option(report, OPTION_SIGNPOST) ? "--signpost"
                         : report_has_option(report, OPTION_DURING)   ? "--during"
                                                                      : NULL;
    return report_trace(report)->has_clock || !option ||
           FAIL(&report->invocation->error,
                "this is a call tree with no clock, so %s has no time to select; leave it out",
                option);
}

/* Of several, the first. */
static bool choose_metric(struct report *report)
{
    const struct path_list names = option_values(&report->invocation->arguments, OPTION_METRIC);
    if (!names.count ||
        (report->settings.lists_metrics && strcmp(names.items[0], EVERY_METRIC) == 0))
        return true;
    trace_choose_metric(report_trace(report), names.items[0]);
    return metrics_find(report_trace(report), names.items[0], &report->invocation->error);
}

/* Signposts come before threads, so that one thread can be watched during another's signpost. */
static bool select_all(struct report *report)
{
    struct invocation *invocation = report->invocation;
    const struct path_list processes = option_values(&invocation->arguments, OPTION_PROCESS);
    const struct path_list threads = option_values(&invocation->arguments, OPTION_THREAD);
    const struct range extent = report_trace(report)->extent, range = report->settings.range;
    selection_init(&report->selection, report_trace(report), range);
    if (range.start_ns >= extent.end_ns)
        return FAIL(&invocation->error, "the range starts after the last event, at %s",
                    format_time(extent.end_ns - 1, NS_PER_US).text);
    return filter_processes(&report->selection, processes.items, processes.count,
                            &invocation->error) &&
           keep_during(report) && find_signposts(report) && keep_signposts(report) &&
           filter_threads(&report->selection, threads.items, threads.count, &invocation->error);
}

static void describe_selection(const struct report *report, struct buffer *out)
{
    const struct trace *trace = report_trace(report);
    const struct range extent = trace->extent, range = report->settings.range;
    buffer_add_string(out, trace->title);
    if (trace->runs.count > 1)
        buffer_printf(out, ", run %d", trace_loaded_run(trace)->number);
    if (report_has_option(report, OPTION_RANGE)) {
        const int64_t end_ns = MIN(range.end_ns, extent.end_ns);
        const int64_t resolution_ns = (end_ns - range.start_ns) / 100;
        buffer_printf(out, ", %s to %s", format_time(range.start_ns, resolution_ns).text,
                      format_time(end_ns, resolution_ns).text);
    }
    if (!report->instances.count)
        return;
    const struct arguments *arguments = &report->invocation->arguments;
    const struct path_list kinds = option_values(arguments, OPTION_DURING);
    const struct path_list names = report->settings.lists_signposts
                                       ? (struct path_list){0}
                                       : option_values(arguments, OPTION_SIGNPOST);
    for (size_t i = 0; i < kinds.count; i++)
        buffer_printf(out, "%s %s", i ? " or" : ", during", kinds.items[i]);
    buffer_printf(
        out, ", %s",
        format_counted((int64_t)report->instances.count, names.count ? "instance" : "event").text);
    for (size_t i = 0; i < names.count; i++)
        buffer_printf(out, " %s %s", i ? "or" : "of", names.items[i]);
    buffer_printf(out, " covering %s",
                  format_duration(range_set_length(&report->selection.time)).text);
}

bool report_open(struct report *report, struct invocation *invocation,
                 const struct load_request *request, const struct report_settings *settings)
{
    *report = (struct report){invocation, *settings};
    struct trace *trace = command_load(invocation, request, NULL);
    if (!trace)
        return false;
    report->progress = command_progress(invocation);
    report->document = document_new(trace, invocation->loader, request);
    report->document->frames.hides_inlined = report_has_option(report, OPTION_NO_INLINE);
    if (!check_clock(report) ||
        !report_find_bookmarks(&report->settings, invocation, report->document) ||
        !choose_metric(report) || !select_all(report)) {
        error_prefix(&invocation->error, trace->title);
        return false;
    }
    describe_selection(report, &report->subject);
    return true;
}

enum exit_status report_close(struct report *report)
{
    command_hide_progress(report->invocation);
    calltree_clear(&report->tree);
    buffer_clear(&report->subject);
    ARRAY_CLEAR(&report->cuts);
    ARRAY_CLEAR(&report->signposts);
    ARRAY_CLEAR(&report->instances);
    selection_clear(&report->selection);
    return command_finish(report->invocation, document_release(report->document));
}

static bool try_budget(struct report *report, bool (*print)(struct report *report))
{
    struct invocation *invocation = report->invocation;
    const enum output_format format = invocation->format;
    const struct report_settings settings = report->settings;
    invocation->format = FORMAT_NONE;
    report->settings.row_limit = UINT32_MAX;
    if (!report_has_option(report, OPTION_MIN_PERCENT))
        report->settings.least_percent = 0;
    const bool is_tried = print(report);
    invocation->format = format;
    report->settings = settings;
    return is_tried && budget_is_sound(&invocation->budget);
}

bool report_print(struct report *report, bool (*print)(struct report *report))
{
    return (!report_has_option(report, OPTION_FAIL_IF) || try_budget(report, print)) &&
           print(report);
}

enum exit_status report_run(struct invocation *invocation, struct report_settings settings,
                            bool (*print)(struct report *report))
{
    struct report report;
    if (!report_read_settings(&settings, invocation))
        return EXIT_USAGE;
    if (!report_open(&report, invocation, &invocation->request, &settings) ||
        !report_print(&report, print))
        error_set(&invocation->error, "cancelled"); /* unless it says why */
    return report_close(&report);
}

bool report_lacks(const struct report *report, const char *what, enum lack lack)
{
    if (!report_trace(report)->has_clock)
        return FAIL(&report->invocation->error,
                    "%s has no %s, only a call tree; see that with `lanescope top` or `tree`",
                    report_trace(report)->title, what);
    struct buffer advice = {0};
    advice_add(&advice, report_trace(report), lack);
    error_set(&report->invocation->error, "%s has no %s; %s", report_trace(report)->title, what,
              advice.data);
    buffer_clear(&advice);
    return false;
}

/* The options of the command line, but for the focus and the cuts. */
static struct tree_options report_tree_options(const struct report *report)
{
    return (struct tree_options){
        .shape = report_has_option(report, OPTION_INVERT)          ? TREE_INVERTED
                 : report_has_option(report, OPTION_TOP_FUNCTIONS) ? TREE_TOP_FUNCTIONS
                                                                   : TREE_TOP_DOWN,
        .by_thread = report_has_option(report, OPTION_BY_THREAD),
        .all_states = report_has_option(report, OPTION_ALL_STATES),
        .by_state = report_has_option(report, OPTION_BY_STATE),
        .hides_system = report_has_option(report, OPTION_HIDE_SYSTEM),
        .flattens_recursion = report_has_option(report, OPTION_FLATTEN),
        .folds_recursion =
            report_has_option(report, OPTION_FOLD_RECURSION) && !report->settings.is_flat,
        .by_image = report_has_option(report, OPTION_BY_IMAGE),
    };
}

/* The function is looked for in a tree that hides nothing. */
static bool find_focus(struct report *report, const struct profile *profile, function_id *focus)
{
    const char *name = option_value(&report->invocation->arguments, OPTION_FOCUS);
    if (!name)
        return true;
    if (!calltree_build(&report->tree, &report->document->stacks, profile,
                        &(struct tree_options){.all_states = true}, &report->progress))
        return false;
    *focus = calltree_find_function(&report->tree, name, &report->invocation->error);
    if (!*focus)
        error_prefix(&report->invocation->error, report_trace(report)->title);
    return *focus != 0;
}

static bool aim_cut(const struct report *report, struct cut *cut, const char *name,
                    struct error *error)
{
    struct stack_table *stacks = &report->document->stacks;
    return stack_table_load(stacks, &report->progress) && cut_aim(cut, stacks, name, error);
}

/* In a comparison, a name need only be on one side. */
static bool find_cuts(struct report *report, enum option option, enum cut_kind kind)
{
    const struct path_list names = option_values(&report->invocation->arguments, option);
    for (size_t i = 0; i < names.count; i++) {
        struct cut cut = {kind};
        struct error error = {0};
        if (!aim_cut(report, &cut, names.items[i], &error) &&
            !(report->counterpart && aim_cut(report->counterpart, &cut, names.items[i], &error)))
            return FAIL(&report->invocation->error, "%s: %s", report_trace(report)->title,
                        error_is_set(&error) ? error.message : "cancelled");
        ARRAY_PUSH(&report->cuts, cut);
    }
    return true;
}

bool report_build_tree_of(struct report *report, const struct profile *profile)
{
    struct tree_options options = report_tree_options(report);
    report->knows_states = profile_knows_states(profile);
    report->cuts.count = 0;
    const bool is_found = find_focus(report, profile, &report->focus) &&
                          find_cuts(report, OPTION_CHARGE, CUT_CHARGE) &&
                          find_cuts(report, OPTION_PRUNE, CUT_PRUNE);
    options.focus = report->focus;
    options.cuts = report->cuts;
    if (report->settings.breaks_down_focus)
        options = breakdown_tree_options(options, report->focus);
    return is_found && calltree_build(&report->tree, &report->document->stacks, profile, &options,
                                      &report->progress);
}

bool report_find_kind(struct report *report, struct event_source *source)
{
    struct error *error = &report->invocation->error;
    const char *kind = option_value(&report->invocation->arguments, OPTION_KIND);
    if (kind && strcmp(kind, "samples") == 0 &&
        !trace_has_lanes_of_kind(report_trace(report), LANE_SAMPLES))
        return report_lacks(report, "samples", LACK_SAMPLES);
    if (event_source_named(source, report_trace(report), kind, error))
        return true;
    error_prefix(error, report_trace(report)->title);
    return false;
}

static bool choose_events(struct report *report)
{
    struct trace *trace = report_trace(report);
    if (report_has_option(report, OPTION_KIND)) {
        if (!report_find_kind(report, &report->events))
            return false;
        if (is_kind_of_samples(report->events.kind))
            report->events = (struct event_source){0};
    } else if (!trace_has_lanes_of_kind(trace, LANE_SAMPLES)) {
        if (!event_source_for_tree(&report->events, trace, ROOT_LANE) &&
            !event_source_named(&report->events, trace, "signposts", &(struct error){0}))
            return report_lacks(report, "samples", LACK_SAMPLES);
        char *note = string_printf("there are no samples, so this is of --kind %s",
                                   event_source_kind(report->events, trace));
        report_warn(report, note);
        free(note);
    }
    if (report->events.lane && report_has_option(report, OPTION_METRIC))
        return FAIL(&report->invocation->error, "--metric weighs samples, and no other --kind");
    return report->events.lane || !report_has_option(report, OPTION_BY_COUNT) ||
           FAIL(&report->invocation->error, "--by-count counts events; name them with --kind");
}

static bool build_tree_of_events(struct report *report, struct profile *profile)
{
    const struct event_stacks request = {&report->document->stacks, report->events,
                                         &report->selection,
                                         report_has_option(report, OPTION_BY_COUNT)};
    report->unit = event_stacks_unit(request.source, report_trace(report), request.by_count);
    const bool is_built = profile_add_events(profile, &request, &report->progress) &&
                          report_build_tree_of(report, profile);
    if (is_built && !profile->strands.count)
        report_warn(report, "no events are selected");
    return is_built;
}

bool report_build_tree_from(struct report *report, struct profile *empty)
{
    if (!choose_events(report))
        return false;
    if (report->events.lane)
        return build_tree_of_events(report, empty);
    report->unit = report_trace(report)->weight_unit;
    const bool is_read = profile_add_samples(empty, &report->selection, &report->progress);
    report->count_doubt = sample_counts_restore(empty, report_trace(report));
    const bool is_built = is_read && report_build_tree_of(report, empty);
    if (is_built && !calltree_node(&report->tree, ROOT_NODE)->count)
        report_warn(report, empty->strands.count && report_has_option(report, OPTION_PRUNE)
                                ? "no sample that counts is left after --prune"
                            : empty->strands.count
                                ? "no selected sample is of a running thread; try --all-states"
                                : "no samples are selected");
    return is_built;
}

bool report_build_tree(struct report *report)
{
    struct profile profile = {0};
    const bool is_built = report_build_tree_from(report, &profile);
    profile_clear(&profile);
    return is_built;
}

bool report_summarize_signposts(struct report *report, struct signpost_summary *summary)
{
    return signposts_summarize(summary, &report->document->frames, &report->selection,
                               &report->signposts, &report->progress);
}

void report_say(const struct report *report, const char *format, ...)
{
    if (!report_is_table(report))
        return;
    struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    command_hide_progress(report->invocation);
    print_prose(report->invocation->out, report->invocation->format, buffer_text(&line));
    buffer_clear(&line);
}

void report_skip_line(const struct report *report)
{
    report_say(report, "%s", "");
}

void report_print_title(const struct report *report, const char *finding)
{
    report_say(report, "%s: %s", buffer_string(&report->subject), finding);
    report_skip_line(report);
}

void report_warn(const struct report *report, const char *message)
{
    if (report->invocation->format == FORMAT_NONE)
        return;
    command_hide_progress(report->invocation);
    print_line(report->invocation->err, "lanescope: %s: %s", report_trace(report)->title, message);
}

void report_note_limit(const struct report *report, size_t count)
{
    if (count > report->settings.row_limit)
        report_say(report, "... and %s more; --limit 0 shows all",
                   format_count((int64_t)(count - report->settings.row_limit)).text);
}

struct printer report_printer(const struct report *report)
{
    command_hide_progress(report->invocation);
    struct invocation *invocation = report->invocation;
    return (struct printer){invocation->out, invocation->format,
                            invocation->format == FORMAT_NONE ? &invocation->budget : NULL};
}

void report_print_first(const struct report *report, struct rows rows, size_t most)
{
    struct printer printer = report_printer(report);
    rows.count = MIN(rows.count, most);
    printer_add_rows(&printer, rows);
    printer_finish(&printer);
}

void report_print_rows(const struct report *report, struct rows rows)
{
    report_print_first(report, rows, report->settings.row_limit);
    report_note_limit(report, rows.count);
}
