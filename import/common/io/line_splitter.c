#include "import/common/io/line_splitter.h"

#include "core/base/arith.h"

#define READ_BYTES ((size_t)256 << 10)

/* Moves what is left to the front, and reads more after it. */
static bool refill(struct line_splitter *splitter)
{
    struct buffer *block = &splitter->block;
    buffer_drop_front(block, splitter->taken);
    splitter->taken = 0;
    splitter->searched = splitter->next_return = block->length;
    splitter->is_stopped = !splitter->may_read(splitter->context);
    if (splitter->is_stopped)
        return false;
    const size_t count =
        source_read_some(splitter->source, buffer_reserve(block, READ_BYTES), READ_BYTES);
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
static size_t find_end(struct line_splitter *splitter)
{
    const struct buffer *block = &splitter->block;
    if (splitter->follows_return && splitter->taken < block->length) {
        splitter->follows_return = false;
        splitter->searched = splitter->taken += block->data[splitter->taken] == '\n';
    }
    if (splitter->next_return <= splitter->searched)
        splitter->next_return = find_byte(block, '\r', splitter->searched, block->length);
    return find_byte(block, '\n', splitter->searched, splitter->next_return);
}

static struct text take_line(struct line_splitter *splitter, size_t end, bool has_lost_start)
{
    const struct text line = {splitter->block.data + splitter->taken, end - splitter->taken};
    splitter->follows_return = splitter->block.data[end] == '\r';
    splitter->searched = splitter->taken = MIN(end + 1, splitter->block.length);
    return has_lost_start || line.length > MAX_LINE_BYTES ? NO_TEXT : line;
}

bool line_split(struct line_splitter *splitter, struct text *line)
{
    for (bool has_lost_start = false; !splitter->is_stopped;) {
        const size_t end = find_end(splitter);
        if (end < splitter->block.length) {
            *line = take_line(splitter, end, has_lost_start);
            return true;
        }
        if (end - splitter->taken > MAX_LINE_BYTES) {
            has_lost_start = true;
            splitter->taken = end;
        }
        if (!refill(splitter)) {
            /* What a failed read leaves is a part of a line, which could pass for a whole one. */
            if (splitter->is_stopped || source_failure(splitter->source) ||
                !(splitter->block.length || has_lost_start))
                return false;
            *line = take_line(splitter, splitter->block.length, has_lost_start);
            splitter->is_unended = line->data != NULL;
            return true;
        }
    }
    return false;
}
