#include "tui/cli/command.h"

#include "core/base/utf8.h"
#include "tui/screen/signals.h"

#include <unistd.h>

#define PROGRESS_DELAY_NS (300 * NS_PER_MS)
#define PROGRESS_INTERVAL_NS (100 * NS_PER_MS)

static bool report(void *context, const char *stage, double fraction)
{
    struct invocation *invocation = context;
    const int64_t now_ns = monotonic_ns();
    if (now_ns >= invocation->next_progress_ns) {
        invocation->next_progress_ns = now_ns + PROGRESS_INTERVAL_NS;
        if (isatty(fileno(invocation->err))) {
            struct buffer line = {0};
            utf8_add_printable(&line, text_of(stage));
            if (fraction >= 0)
                buffer_printf(&line, " %.0f%%", 100 * fraction);
            fprintf(invocation->err, "\r%s\033[K", buffer_string(&line));
            buffer_clear(&line);
            invocation->shows_progress = true;
        }
    }
    return !signals_ending();
}

struct progress command_progress(struct invocation *invocation)
{
    invocation->next_progress_ns = monotonic_ns() + PROGRESS_DELAY_NS;
    return (struct progress){report, invocation};
}

void command_hide_progress(struct invocation *invocation)
{
    if (invocation->shows_progress)
        fputs("\r\033[K", invocation->err);
    invocation->shows_progress = false;
    invocation->next_progress_ns = INT64_MAX;
}

struct trace *command_load(struct invocation *invocation, const struct load_request *request,
                           const struct output_request *saving)
{
    struct load_request watched = *request;
    watched.progress = command_progress(invocation);
    struct trace *trace =
        saving ? load_and_save(invocation->loader, &watched, *saving, &invocation->error)
               : load_trace(invocation->loader, &watched, &invocation->error);
    command_hide_progress(invocation);
    if (trace)
        command_print_warnings(invocation, trace);
    return trace;
}

void command_print_warnings(struct invocation *invocation, const struct trace *trace)
{
    for (size_t i = 0; i < trace->warning_count; i++) {
        const struct warning_info *warning = &trace->warnings.items[i];
        print_line(invocation->err, "lanescope: warning: %s (%s, %s)", warning->detail,
                   warning->name, format_counted(warning->count, "time").text);
    }
}

/* What is missing might have broken the budget. */
static void check_budget_is_kept(struct invocation *invocation, const struct trace *trace)
{
    if (option_is_given(&invocation->arguments, OPTION_FAIL_IF) && trace_loss(trace) &&
        !option_is_given(&invocation->arguments, OPTION_ANYWAY) &&
        !budget_is_broken(&invocation->budget, &(struct error){0}))
        error_set(&invocation->error,
                  "%s: it is incomplete (%s), so it cannot show that a budget is kept; record it "
                  "again, or give --anyway",
                  trace->title, trace_loss(trace)->name);
}

enum exit_status command_finish(struct invocation *invocation, struct trace *trace)
{
    if (trace && trace_error(trace))
        error_set(&invocation->error, "%s: %s; %s", trace->title, trace_error(trace),
                  trace->cache_entry ? "the cache was damaged, so try again"
                                     : "import the trace again");
    if (trace)
        check_budget_is_kept(invocation, trace);
    trace_close(trace);
    return error_is_set(&invocation->error) ? EXIT_FAILED : EXIT_DONE;
}
