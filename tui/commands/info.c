/* `info`: one list of facts, printed as sections for people or as rows for scripts. */
#include "core/query/overview.h"
#include "tui/commands/inspect.h"

struct info_printer {
    FILE *file;
    char *section;
};

static bool print_fact(void *context, const struct value *values, size_t count)
{
    (void)count;
    struct info_printer *page = context;
    const struct text section = values[FACT_SECTION].text;
    const struct value *number = &values[FACT_COUNT];
    if (!page->section || !text_is(section, page->section)) {
        fputs(page->section ? "\n" : "", page->file);
        print_line(page->file, "%.*s:", TEXT_ARGS(section));
        free(page->section);
        page->section = text_copy(section);
    }
    struct buffer line = {0};
    buffer_printf(&line, "  %-32.*s", TEXT_ARGS(values[FACT_NAME].text));
    if (number->type == VALUE_INTEGER)
        buffer_printf(&line, " %10s ", format_count(number->integer).text);
    buffer_printf(&line, " %.*s", TEXT_ARGS(values[FACT_DETAIL].text));
    const struct text trimmed = text_trim(buffer_text(&line));
    print_line(page->file, "  %.*s", TEXT_ARGS(trimmed));
    buffer_clear(&line);
    return true;
}

static enum exit_status run_info(struct invocation *invocation)
{
    struct trace *trace = command_load(invocation, &invocation->request, NULL);
    if (trace) {
        struct info_printer page = {.file = invocation->out};
        struct printer printer = {.file = invocation->out, .format = invocation->format};
        const struct result_sink sink = invocation->format == FORMAT_TABLE
                                            ? (struct result_sink){NULL, print_fact, &page}
                                            : printer_sink(&printer);
        overview_list_facts(trace, &sink);
        printer_finish(&printer);
        free(page.section);
    }
    return command_finish(invocation, trace);
}

const struct command info_command = {
    .name = "info",
    .synopsis = "FILE...",
    .summary = "list the runs, target, lanes, counts and warnings",
    .options = OPTION_LIST(LOADING_OPTIONS, OPTION_FORMAT),
    .run = run_info,
};
