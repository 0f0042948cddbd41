#include "import/common/json/extent.h"

#include "core/base/scan.h"
#include "import/common/io/lines.h"

/* More than this is a document that quotes JSON. */
#define MAX_PREAMBLE_LINES 20

void json_extent_init(struct json_extent *extent)
{
    memset(extent, 0, offsetof(struct json_extent, openers));
}

size_t json_extent_forget(struct json_extent *extent)
{
    const size_t length = extent->length;
    extent->forgotten_bytes += length;
    extent->length = 0;
    return length;
}

static const char *scan_string(struct json_extent *extent, const char *at, const char *end)
{
    while ((at = extent->is_escaped ? at : scan_find(at, end, "\"\\\n")) < end) {
        if (*at == '\n') {
            extent->verdict = JSON_BROKEN;
            break;
        }
        const bool closes = *at == '"' && !extent->is_escaped;
        extent->is_escaped = !closes && !extent->is_escaped;
        at++;
        if (closes) {
            extent->is_in_string = false;
            extent->verdict = extent->depth ? JSON_INCOMPLETE : JSON_WHOLE;
            break;
        }
    }
    return at;
}

static enum json_verdict open_container(struct json_extent *extent, char opener, size_t offset)
{
    const bool is_in_object = extent->depth && extent->openers[extent->depth - 1] == '{';
    if (opener == '{' && is_in_object && extent->previous != ':')
        return JSON_INTERRUPTED;
    extent->is_too_deep = extent->depth == MAX_JSON_DEPTH;
    if (extent->is_too_deep)
        return JSON_BROKEN;
    if (opener == '{' && extent->is_at_line_start && !extent->is_indented && !extent->restart &&
        !extent->forgotten_bytes && extent->openers[0] == '{')
        extent->restart = offset;
    extent->openers[extent->depth++] = opener;
    return JSON_INCOMPLETE;
}

/* Whether a character outside strings belongs to the value, which may then be whole. */
static bool scan_character(struct json_extent *extent, char c, size_t offset)
{
    const bool ends_bare = c == ',' || c == '}' || c == ']' || json_is_space(c);
    if (!extent->depth && ends_bare) {
        extent->verdict = extent->previous ? JSON_WHOLE : JSON_BROKEN;
        return false;
    }
    switch (c) {
    case '\n':
        extent->is_indented |= extent->depth == 1 && extent->previous == '{';
        extent->is_at_line_start = true;
        return true;
    case ' ':
    case '\t':
    case '\r':
        return true;
    case '{':
    case '[':
        if ((extent->verdict = open_container(extent, c, offset)) != JSON_INCOMPLETE)
            return false;
        break;
    case '}':
    case ']':
        if (extent->openers[--extent->depth] != (c == '}' ? '{' : '['))
            extent->verdict = JSON_BROKEN;
        else if (!extent->depth)
            extent->verdict = JSON_WHOLE;
        break;
    case ',':
    case ':':
        break;
    default:
        /* Only punctuation follows a string, so a quote has been lost. */
        if (extent->previous == '"') {
            extent->verdict = JSON_BROKEN;
            return false;
        }
        extent->is_in_string = c == '"';
    }
    extent->previous = c;
    extent->is_at_line_start = false;
    return true;
}

bool json_extent_scan(struct json_extent *extent, struct text text)
{
    const char *at = text.data + extent->length, *const end = text.data + text.length;
    while (at < end && extent->verdict == JSON_INCOMPLETE) {
        if (extent->is_in_string)
            at = scan_string(extent, at, end);
        else
            at += scan_character(extent, *at, (size_t)(at - text.data));
    }
    extent->length = (size_t)(at - text.data);
    return extent->verdict != JSON_INCOMPLETE;
}

static bool begins_objects(struct text text)
{
    if (text_starts_with(text, "["))
        return text_starts_with(text_trim(text_skip(text, 1)), "{");
    return text_starts_with(text, "{") && text_starts_with(text_trim(text_skip(text, 1)), "\"");
}

struct text json_after_preamble(struct text head)
{
    int line_count = 0;
    for (struct text rest = head, line; lines_take(&rest, &line);) {
        const struct text from_line = text_skip(head, (size_t)(line.data - head.data));
        if (!text_trim(line).length)
            continue;
        /* What is indented or fenced after other text is an example in a program or a manual. */
        const struct text json = line_count ? from_line : text_trim(from_line);
        if (begins_objects(json))
            return json;
        if (++line_count > MAX_PREAMBLE_LINES || text_starts_with(line, "```"))
            break;
    }
    return NO_TEXT;
}

struct text json_glance(struct text json, int depth, const char *key)
{
    for (size_t i = 0; i < json.length; i++) {
        const char c = json.data[i];
        depth += (c == '}' || c == ']') - (c == '{' || c == '[');
        if (c != '"')
            continue;
        const size_t start = ++i;
        while (i < json.length && json.data[i] != '"' && json.data[i] != '\n')
            i += json.data[i] == '\\' ? 2 : 1;
        if (depth || i >= json.length || !text_is((struct text){json.data + start, i - start}, key))
            continue;
        const struct text after = text_trim(text_skip(json, i + 1));
        if (text_starts_with(after, ":"))
            return text_trim(text_skip(after, 1));
    }
    return NO_TEXT;
}

bool json_lists(struct text json, bool (*has_event)(struct text json, int depth))
{
    if (has_event(json, text_starts_with(json, "[") ? 2 : 1))
        return true;
    /* The first event may be cut, which throws the count of braces off. */
    struct text line;
    return lines_take(&json, &line) && text_contains(line, TEXT(":")) &&
           text_starts_with(json, "{") && has_event(json, 1);
}
