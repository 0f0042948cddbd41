/* The `export` command: its options, and where its output goes. */
#include "tui/export/export.h"

#include <unistd.h>

/* These shape a call tree, and a Chrome trace holds the samples themselves. */
static const enum option folded_options[] = {
    OPTION_HIDE_SYSTEM, OPTION_FOCUS,  OPTION_BY_THREAD, OPTION_BY_STATE,
    OPTION_FLATTEN,     OPTION_CHARGE, OPTION_PRUNE,     OPTION_FOLD_RECURSION,
    OPTION_BY_IMAGE,    OPTION_KIND,   OPTION_BY_COUNT};

static const struct output_kind chrome_kind = {"an earlier export", export_is_chrome, 0666};
static const struct output_kind folded_kind = {"known to be an earlier export", .mode = 0666,
                                               .is_stamped = true};

struct export_job {
    struct report *report;
    bool (*write)(struct report *report, FILE *file);
};

static bool print_job(void *context, FILE *file)
{
    const struct export_job *job = context;
    return job->write(job->report, file) && !trace_error(report_trace(job->report));
}

static bool write_out(struct export_job job, const struct output_kind *kind)
{
    struct invocation *invocation = job.report->invocation;
    const struct output_request request = option_output(&invocation->arguments);
    if (!request.path) {
        if (isatty(fileno(invocation->out)))
            command_hide_progress(invocation);
        return job.write(job.report, invocation->out);
    }
    /* A damaged trace is told of when it is closed. */
    return output_print(request, kind, print_job, &job, &invocation->error) ||
           trace_error(report_trace(job.report));
}

static bool print_chrome(struct report *report)
{
    return write_out((struct export_job){report, export_chrome}, &chrome_kind);
}

/* Folded stacks have no title to say what they count. */
static void tell_of_waits(struct report *report)
{
    const struct tree_options *options = &report->tree.options;
    struct profile profile = {0};
    if (report->knows_states && !options->all_states && !options->by_state &&
        calltree_node(&report->tree, ROOT_NODE)->count &&
        profile_add_samples(&profile, &report->selection, &report->progress) &&
        profile_has_waits(&profile)) {
        command_hide_progress(report->invocation);
        print_line(report->invocation->err,
                   "lanescope: left out the samples of waiting threads; --all-states keeps them");
    }
    profile_clear(&profile);
}

static bool print_folded(struct report *report)
{
    if (!report_build_tree(report) ||
        !write_out((struct export_job){report, export_folded}, &folded_kind))
        return false;
    tell_of_waits(report);
    return true;
}

static enum exit_status run_export(struct invocation *invocation)
{
    const char *format = option_value(&invocation->arguments, OPTION_TO);
    const bool is_chrome = format && strcmp(format, "chrome") == 0;
    if (!is_chrome && !(format && strcmp(format, "folded") == 0))
        return USAGE_ERROR(invocation, "name the format with --to chrome or --to folded");
    for (size_t i = 0; is_chrome && i < COUNT_OF(folded_options); i++)
        if (option_value(&invocation->arguments, folded_options[i]))
            return USAGE_ERROR(invocation, "--%s shapes a call tree, so it needs --to folded",
                               option_specs[folded_options[i]].name);
    const struct output_request request = option_output(&invocation->arguments);
    if (request.path &&
        !(load_spares_inputs(&invocation->request, request.path, &invocation->error) &&
          output_check(request, is_chrome ? &chrome_kind : &folded_kind, &invocation->error)))
        return EXIT_FAILED;
    return report_run(invocation, (struct report_settings){0},
                      is_chrome ? print_chrome : print_folded);
}

const struct command export_command = {
    .name = "export",
    .synopsis = "--to chrome|folded FILE...",
    .summary = "write the trace for Perfetto, speedscope or flame graph tools",
    .options = OPTION_LIST(LOADING_OPTIONS, SELECTING_OPTIONS, STACK_OPTIONS, OPTION_NO_INLINE,
                           OPTION_TO, OPTION_FOLD_RECURSION, OPTION_BY_IMAGE, OUTPUT_OPTIONS,
                           OPTION_BY_THREAD, OPTION_BY_STATE, OPTION_FLATTEN),
    .run = run_export,
};
