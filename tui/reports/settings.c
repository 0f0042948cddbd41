#include "tui/reports/settings.h"

#include "core/base/arith.h"

#include <math.h>

#define LEAST_PERCENT_IN_TABLE 0.5

/* 0 means no limit. */
static bool read_limit(struct invocation *invocation, enum option option, uint64_t *limit)
{
    const char *text = option_value(&invocation->arguments, option);
    if (text && !text_to_uint(text_of(text), limit))
        return FAIL(&invocation->error, "--%s takes a whole number, not '%s'",
                    option_specs[option].name, text);
    *limit = *limit ? MIN(*limit, UINT32_MAX) : UINT32_MAX;
    return true;
}

static bool read_percent(struct invocation *invocation, enum option option, double *percent)
{
    const char *text = option_value(&invocation->arguments, option);
    if (!text)
        return true;
    char *end;
    *percent = strtod(text, &end);
    return (end > text && !end[*end == '%'] && isfinite(*percent) && *percent >= 0) ||
           FAIL(&invocation->error, "--%s takes a percentage such as 2.5, not '%s'",
                option_specs[option].name, text);
}

bool report_read_settings(struct report_settings *settings, struct invocation *invocation)
{
    const struct arguments *arguments = &invocation->arguments;
    const bool is_table = format_is_for_people(invocation->format);
    uint64_t rows = is_table ? settings->row_limit : 0, depth = 0;
    settings->range = ALL_TIME;
    settings->least_percent = is_table ? LEAST_PERCENT_IN_TABLE : 0;
    settings->failing_percent = -1;
    if (option_value(arguments, OPTION_OWN_THREAD) &&
        !options_given(arguments, OPTION_LIST(OPTION_SIGNPOST, OPTION_DURING)))
        return FAIL(&invocation->error, "--own-thread needs --signpost or --during");
    if (!settings->lists_metrics && option_values(arguments, OPTION_METRIC).count > 1)
        return FAIL(&invocation->error, "give one --metric; `lanescope top` shows several");
    if (!option_read_range(arguments, NULL, &settings->range, &invocation->error) ||
        !read_limit(invocation, OPTION_LIMIT_ROWS, &rows) ||
        !read_limit(invocation, OPTION_DEPTH, &depth))
        return false;
    settings->row_limit = (size_t)rows;
    settings->depth_limit = (uint32_t)depth;
    return read_percent(invocation, OPTION_MIN_PERCENT, &settings->least_percent) &&
           read_percent(invocation, OPTION_FAIL_OVER, &settings->failing_percent);
}

bool report_find_bookmarks(struct report_settings *settings, struct invocation *invocation,
                           struct document *document)
{
    struct error *error = &invocation->error;
    const char *text = option_value(&invocation->arguments, OPTION_RANGE);
    if (!text || !strchr(text, BOOKMARK_SIGN))
        return true;
    document_take_fingerprint(document);
    if (!bookmarks_sync(&document->bookmarks, document->trace, error)) {
        error_prefix(error, "cannot read the bookmarks");
        return false;
    }
    return option_read_range(&invocation->arguments, &document->bookmarks, &settings->range,
                             error) &&
           (range_length(settings->range) > 0 ||
            FAIL(error, "%s is a moment; give --range both ends, as in %s..@NAME or %s..", text,
                 text, text));
}
