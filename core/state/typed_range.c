#include "core/state/typed_range.h"

#include "core/base/arith.h"
#include "core/query/suggestions.h"

#include <inttypes.h>

static bool names_bookmark(struct text text)
{
    return text.length && text.data[0] == BOOKMARK_SIGN;
}

static bool refuse_name(struct text name, const struct bookmarks *bookmarks, struct error *error)
{
    if (!bookmarks->all.count)
        return FAIL(error, "there is no bookmark '%.*s', nor any other; m makes one",
                    TEXT_ARGS(name));
    char *wanted = text_copy(name);
    struct suggestions suggestions = {wanted};
    ARRAY_EACH (const struct bookmark, bookmark, &bookmarks->all)
        suggestions_add(&suggestions, bookmark->name);
    suggestions_finish(&suggestions, false, "bookmark", error);
    free(wanted);
    return false;
}

static bool read_one(struct text text, const struct bookmarks *bookmarks, struct range *range,
                     struct error *error)
{
    if (names_bookmark(text)) {
        const struct bookmark *bookmark = bookmarks_find(bookmarks, text_skip(text, 1));
        if (!bookmark)
            return refuse_name(text_skip(text, 1), bookmarks, error);
        *range = bookmark->range;
        return true;
    }
    if (!parse_time(text, &range->start_ns))
        return false;
    range->end_ns = range->start_ns;
    return true;
}

bool typed_range_read(struct text text, const struct bookmarks *bookmarks, struct range *range,
                      struct error *error)
{
    size_t dots = 0;
    while (dots < text.length && !text_starts_with(text_skip(text, dots), ".."))
        dots++;
    /* A name may have dots of its own. */
    if (dots == text.length ||
        (names_bookmark(text) && bookmarks_find(bookmarks, text_skip(text, 1))))
        return read_one(text, bookmarks, range, error);

    const struct text start = {text.data, dots}, end = text_skip(text, dots + 2);
    struct range from = ALL_TIME, to = ALL_TIME;
    if ((start.length && !read_one(start, bookmarks, &from, error)) ||
        (end.length && !read_one(end, bookmarks, &to, error)))
        return false;
    *range = (struct range){from.start_ns, MIN(to.end_ns, ALL_TIME.end_ns)};
    return true;
}

static void typed_time_write(struct buffer *out, int64_t time_ns)
{
    buffer_printf(out, "%" PRId64 ".%09" PRId64, time_ns / NS_PER_S, time_ns % NS_PER_S);
    while (text_ends_with(buffer_text(out), "0"))
        buffer_truncate(out, out->length - 1);
    buffer_truncate(out, out->length - text_ends_with(buffer_text(out), "."));
    buffer_add_char(out, 's');
}

void typed_range_write(struct buffer *out, struct range range)
{
    typed_time_write(out, range.start_ns);
    if (!range_length(range))
        return;
    buffer_add_string(out, "..");
    typed_time_write(out, range.end_ns);
}
