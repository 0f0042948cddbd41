#include "import/io/lines.h"

#include <inttypes.h>

#define READ_BYTES ((size_t)256 << 10)

static struct text without_mark(struct text line)
{
    return text_starts_with(line, "\xEF\xBB\xBF") ? text_skip(line, 3) : line;
}

static struct text without_returns(struct text line)
{
    while (line.length && line.data[line.length - 1] == '\r')
        line.length--;
    return line;
}

/* The first ending speaks for the rest, so that a line costs one search. 0 if it is yet to come. */
static char ending_of(struct text text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '\n')
            return '\n';
        if (i && text.data[i - 1] == '\r' && text.data[i] != '\r')
            return memchr(text.data + i, '\n', text.length - i) ? '\n' : '\r';
    }
    return 0;
}

/* Moves what is left to the front, and reads more after it. */
static bool refill(struct lines *lines)
{
    struct buffer *block = &lines->block;
    if (lines->taken) {
        memmove(block->data, block->data + lines->taken, block->length - lines->taken);
        buffer_truncate(block, block->length - lines->taken);
        lines->taken = 0;
    }
    if (!writer_progress(lines->writer, lines->stage, source_fraction(lines->source),
                         &lines->error))
        return false;
    const size_t count =
        source_read_some(lines->source, buffer_reserve(block, READ_BYTES), READ_BYTES);
    buffer_advance(block, count);
    return count > 0;
}

static const char *find_end(struct lines *lines, struct text rest)
{
    if (!lines->ending)
        lines->ending = ending_of(text_skip(rest, lines->seen ? lines->seen - 1 : 0));
    const size_t from = lines->seen ? lines->seen - 1 : 0;
    const char *end = lines->ending && from < rest.length
                          ? memchr(rest.data + from, lines->ending, rest.length - from)
                          : NULL;
    lines->seen = end ? 0 : rest.length;
    return end;
}

bool lines_next(struct lines *lines, struct text *line)
{
    for (bool is_too_long = false; !error_is_set(&lines->error);) {
        const struct text rest = text_skip(buffer_text(&lines->block), lines->taken);
        const char *end = find_end(lines, rest);
        if (end) {
            *line = without_returns((struct text){rest.data, (size_t)(end - rest.data)});
            lines->taken += (size_t)(end - rest.data) + 1;
            if (!lines->number++)
                *line = without_mark(*line);
            if (!is_too_long)
                return true;
            is_too_long = false;
            continue;
        }
        if (rest.length > MAX_LINE_BYTES) {
            if (!is_too_long)
                writer_warn(lines->writer, "line-too-long",
                            "lines longer than the limit of %zu MiB were left out, the first at "
                            "line %" PRId64,
                            MAX_LINE_BYTES >> 20, lines->number + 1);
            is_too_long = true;
            lines->taken = lines->block.length;
            lines->seen = 0;
        }
        if (!refill(lines)) {
            *line = without_returns(buffer_text(&lines->block));
            lines->taken = lines->block.length;
            lines->seen = 0;
            if (!line->length || is_too_long || error_is_set(&lines->error))
                return false;
            if (!lines->number++)
                *line = without_mark(*line);
            return lines->is_unended = true;
        }
    }
    return false;
}

bool lines_finish(struct lines *lines, struct error *error)
{
    buffer_clear(&lines->block);
    if (error_is_set(&lines->error))
        return FAIL(error, "%s", lines->error.message);
    if (source_failure(lines->source))
        writer_warn(lines->writer, "input-unreadable",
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
    *line = without_mark((struct text){rest->data, length});
    *rest = text_skip(*rest, length);
    *rest = text_skip(*rest, text_starts_with(*rest, "\r\n") ? 2 : 1);
    return true;
}
