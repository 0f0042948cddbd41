#include "import/common/io/lines.h"

#include "core/base/arith.h"

#include <inttypes.h>

#define READ_BYTES ((size_t)256 << 10)

/* Moves what is left to the front, and reads more after it. */
static bool refill(struct lines *lines)
{
    struct buffer *block = &lines->block;
    if (lines->taken) {
        memmove(block->data, block->data + lines->taken, block->length - lines->taken);
        buffer_truncate(block, block->length - lines->taken);
        lines->taken = 0;
    }
    lines->searched = lines->next_return = block->length;
    if (!writer_progress(lines->writer, lines->stage, source_fraction(lines->source),
                         &lines->error))
        return false;
    const size_t count =
        source_read_some(lines->source, buffer_reserve(block, READ_BYTES), READ_BYTES);
    buffer_advance(block, count);
    return count > 0;
}

/* Where the byte is, or else `end`. */
static size_t find_byte(const struct buffer *block, char byte, size_t start, size_t end)
{
    const char *found = start < end ? memchr(block->data + start, byte, end - start) : NULL;
    return found ? (size_t)(found - block->data) : end;
}

/* Most text has no CR, and is searched for one only once a block. */
static size_t find_end(struct lines *lines)
{
    const struct buffer *block = &lines->block;
    if (lines->follows_return && lines->taken < block->length) {
        lines->follows_return = false;
        lines->searched = lines->taken += block->data[lines->taken] == '\n';
    }
    if (lines->next_return <= lines->searched)
        lines->next_return = find_byte(block, '\r', lines->searched, block->length);
    return find_byte(block, '\n', lines->searched, lines->next_return);
}

/* Takes the line that stops at `end`. False if it is too long. */
static bool take_line(struct lines *lines, size_t end, bool has_lost_start, struct text *line)
{
    *line = (struct text){lines->block.data + lines->taken, end - lines->taken};
    lines->follows_return = lines->block.data[end] == '\r';
    lines->searched = lines->taken = MIN(end + 1, lines->block.length);
    lines->number++;
    if (!has_lost_start && line->length <= MAX_LINE_BYTES)
        return true;
    writer_warn(lines->writer, "line-too-long",
                "lines longer than the limit of %zu MiB were left out, the first at line %" PRId64,
                MAX_LINE_BYTES >> 20, lines->number);
    return false;
}

bool lines_next(struct lines *lines, struct text *line)
{
    bool has_lost_start = false;
    while (!error_is_set(&lines->error)) {
        const size_t end = find_end(lines);
        if (end < lines->block.length) {
            if (take_line(lines, end, has_lost_start, line))
                return true;
            has_lost_start = false;
            continue;
        }
        if (end - lines->taken > MAX_LINE_BYTES) {
            has_lost_start = true;
            lines->taken = end;
        }
        if (!refill(lines)) {
            /* What a failed read leaves is a part of a line, which could pass for a whole one. */
            if (error_is_set(&lines->error) || source_failure(lines->source) ||
                !(lines->block.length || has_lost_start))
                return false;
            return lines->is_unended = take_line(lines, lines->block.length, has_lost_start, line);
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
    *line = (struct text){rest->data, length};
    *rest = text_skip(*rest, length);
    *rest = text_skip(*rest, text_starts_with(*rest, "\r\n") ? 2 : 1);
    return true;
}
