/* `events`: the events of one kind, a row for each or for each group of them. */
#include "core/query/suggestions.h"
#include "tui/reports/commands.h"
#include "tui/reports/report.h"
#include "tui/views/events/group_rows.h"

#define TABLE_ROWS 30

static bool fail_to_find(struct report *report, const struct listing *listing, const char *name)
{
    struct suggestions suggestions = {name};
    for (enum event_field field = 0; field < listing_field_limit(listing); field++)
        if (event_column(listing, field).field)
            suggestions_add(&suggestions, event_column(listing, field).field);
    return suggestions_finish(&suggestions, false, "column", &report->invocation->error);
}

/* Few events may have a field, so one that is not yet known is looked for in them all. With no
 * events, there is no telling what fields they would have. */
static bool find_column(struct report *report, struct listing *listing, const char *name,
                        enum event_field *field)
{
    const char *prefix = "fields.";
    const char *key = text_starts_with(text_of(name), prefix) ? name + strlen(prefix) : name;
    if (event_column_find(listing, name, field))
        return true;
    if (!listing->events.count)
        listing_field_named(listing, key);
    return listing_survey_all(listing, key, &report->progress) &&
           (event_column_find(listing, name, field) || fail_to_find(report, listing, name));
}

static bool find_columns(struct report *report, struct listing *listing, enum option option,
                         struct field_list *fields)
{
    const struct path_list names = option_values(&report->invocation->arguments, option);
    for (size_t i = 0; i < names.count; i++) {
        enum event_field field;
        if (!find_column(report, listing, names.items[i], &field))
            return false;
        const bool is_summable =
            field >= FIELD_OWN &&
            (listing_own_field(listing, field)->is_numeric || !listing->events.count);
        if (option == OPTION_SUM && !is_summable)
            return FAIL(&report->invocation->error,
                        "--sum takes a key of `fields` that holds numbers, and '%s' is none",
                        names.items[i]);
        if (!field_list_has(fields, field))
            ARRAY_PUSH(fields, field);
    }
    return true;
}

static void print_title(struct report *report, const struct listing *listing, const char *rest)
{
    char *finding =
        string_printf("%s of %s%s", format_counted((int64_t)listing->kept.count, "event").text,
                      option_value(&report->invocation->arguments, OPTION_KIND), rest);
    report_print_title(report, finding);
    free(finding);
}

static bool print_groups(struct report *report, struct listing *listing)
{
    struct grouping grouping = {listing};
    struct group_table table = {&grouping};
    bool is_done = find_columns(report, listing, OPTION_GROUP_BY, &grouping.keys) &&
                   find_columns(report, listing, OPTION_SUM, &grouping.summed);
    grouping_sum_amounts(&grouping);
    is_done = is_done && grouping_build(&grouping, &report->selection, &report->progress);
    if (is_done) {
        print_title(
            report, listing,
            label_printf(" in %s", format_counted((int64_t)grouping.groups.count, "group").text)
                .text);
        report_print_rows(report, group_rows(&table));
    }
    group_table_clear(&table);
    grouping_clear(&grouping);
    return is_done;
}

static bool print_rows(struct report *report, struct listing *listing)
{
    if (!report_is_table(report) && !listing_survey_all(listing, NULL, &report->progress))
        return false;
    struct event_table table = {listing};
    print_title(report, listing, "");
    report_print_rows(report, event_rows(&table));
    buffer_clear(&table.scratch);
    return true;
}

static bool print_report(struct report *report)
{
    const struct arguments *arguments = &report->invocation->arguments;
    const struct progress *progress = &report->progress;
    struct event_source source;
    if (!report_find_kind(report, &source))
        return false;
    struct buffer words = {0};
    const struct path_list filters = option_values(arguments, OPTION_FILTER);
    for (size_t i = 0; i < filters.count; i++)
        buffer_printf(&words, "%s ", filters.items[i]);
    const struct row_filter filter = row_filter_read(buffer_text(&words), true);

    struct listing listing;
    listing_init(&listing, &report->document->frames, source,
                 range_set_hull(&report->selection.time));
    bool is_done = listing_load(&listing, progress) &&
                   listing_keep_selected(&listing, &report->selection, progress) &&
                   listing_keep_matches(&listing, &filter, progress);
    listing.is_for_scripts = !report_is_table(report);
    listing.has_whole_stacks = true; /* a table abridges them as it prints */
    is_done = is_done && (report_has_option(report, OPTION_GROUP_BY) ? print_groups : print_rows)(
                             report, &listing);
    listing_clear(&listing);
    buffer_clear(&words);
    return is_done;
}

static enum exit_status run_events(struct invocation *invocation)
{
    if (option_is_given(&invocation->arguments, OPTION_SUM) &&
        !option_is_given(&invocation->arguments, OPTION_GROUP_BY))
        return USAGE_ERROR(invocation, "--sum needs --group-by");
    return report_run(invocation, (struct report_settings){TABLE_ROWS}, print_report);
}

const struct command events_command = {
    .name = "events",
    .synopsis = "--kind KIND FILE...",
    .summary = "list the events of one kind, or sum them by any column",
    .options = OPTION_LIST(REPORT_OPTIONS, OPTION_OWN_THREAD, OPTION_METRIC, OPTION_KIND,
                           OPTION_FILTER, OPTION_GROUP_BY, OPTION_SUM, OPTION_LIMIT_ROWS),
    .run = run_events,
};
