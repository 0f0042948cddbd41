#include "import/common/io/lines.h"

#include "import/common/io/lines_ahead.h"

#include <inttypes.h>

void lines_read_ahead(struct lines *lines)
{
    if (source_can_read_ahead(lines->source))
        lines->ahead = lines_ahead_new(lines->source);
}

static bool report_progress(void *context)
{
    struct lines *lines = context;
    return writer_progress(lines->writer, lines->stage, source_fraction(lines->source),
                           &lines->error);
}

static bool split_here(struct lines *lines, struct text *line)
{
    if (!lines->splitter.source)
        lines->splitter = (struct line_splitter){lines->source, report_progress, lines};
    if (!line_split(&lines->splitter, line))
        return false;
    lines->is_unended = lines->splitter.is_unended;
    lines->last_byte = last_byte_of(*line);
    return true;
}

bool lines_next(struct lines *lines, struct text *line)
{
    while (!error_is_set(&lines->error) &&
           (lines->ahead ? lines_ahead_next(lines, line) : split_here(lines, line))) {
        lines->number++;
        if (line->data)
            return true;
        writer_warn_of_loss(
            lines->writer, "line-too-long",
            "lines longer than the limit of %zu MiB were left out, the first at line %" PRId64,
            MAX_LINE_BYTES >> 20, lines->number);
    }
    return false;
}

bool lines_finish(struct lines *lines, struct error *error)
{
    lines_ahead_free(lines->ahead);
    buffer_clear(&lines->splitter.block);
    if (error_is_set(&lines->error))
        return FAIL(error, "%s", lines->error.message);
    if (source_failure(lines->source))
        writer_warn_of_loss(lines->writer, "input-unreadable",
                            "the text after line %" PRId64 " cannot be read: %s", lines->number,
                            source_failure(lines->source));
    return true;
}

bool lines_take(struct text *rest, struct text *line)
{
    if (!rest->length)
        return false;
    size_t length = 0;
    while (length < rest->length && rest->data[length] != '\n' && rest->data[length] != '\r')
        length++;
    *line = (struct text){rest->data, length};
    *rest = text_skip(*rest, length);
    *rest = text_skip(*rest, text_starts_with(*rest, "\r\n") ? 2 : 1);
    return true;
}
