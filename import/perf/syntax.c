#include "import/perf/syntax.h"

#include "core/base/arith.h"
#include "import/common/scanner.h"

/* With the space before them: perf prints "%5d", "%10u" and "%16x". */
#define ID_COLUMNS 6
#define PERIOD_COLUMNS 11
#define ADDRESS_COLUMNS 17

/* The kernel keeps 15, but tools that imitate perf print whole names. */
#define MAX_COMM_BYTES 64
#define MAX_UNTIMED_COMM_BYTES 16

/* No heading's time or event lies further in. */
#define MAX_LEAD_BYTES 256

#define MAX_CPU 65535

/* ---- Words ---- */

static bool is_hex_digit(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

static struct text first_bytes(struct text text, size_t count)
{
    return (struct text){text.data, MIN(count, text.length)};
}

static const char *end_of(struct text text)
{
    return text.data + text.length;
}

static bool ends_in(struct text text, char c)
{
    return text.length && text.data[text.length - 1] == c;
}

/* A text read from its end. */
struct line_end {
    struct text before; /* without the blanks at its end */
    struct text word;
    size_t columns; /* of the word and the blanks before it */
};

static struct line_end last_word(struct text text)
{
    const char *end = end_of(text);
    while (end > text.data && is_blank(end[-1]))
        end--;
    const char *start = end;
    while (start > text.data && !is_blank(start[-1]))
        start--;
    const char *gap = start;
    while (gap > text.data && is_blank(gap[-1]))
        gap--;
    return (struct line_end){text_between(text.data, gap), text_between(start, end),
                             (size_t)(end - gap)};
}

bool perf_consists_of(struct text word, const char *letters)
{
    for (size_t i = 0; i < word.length; i++)
        if (!word.data[i] || !strchr(letters, word.data[i]))
            return false;
    return word.length > 0;
}

/* ---- Numbers ---- */

static bool read_number(struct text word, int64_t most, int64_t *number)
{
    uint64_t value;
    if (!text_to_uint(word, &value) || value > (uint64_t)most)
        return false;
    *number = (int64_t)value;
    return true;
}

static bool read_address(struct text word, uint64_t *address)
{
    *address = 0;
    for (size_t i = 0; i < word.length; i++) {
        const char c = word.data[i];
        if (!is_hex_digit(c))
            return false;
        *address = *address << 4 | (uint64_t)(is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    return word.length > 0 && word.length <= 16;
}

int64_t perf_leading_id(struct text text)
{
    size_t length = 0;
    while (length < text.length && is_digit(text.data[length]))
        length++;
    int64_t id;
    return read_number(first_bytes(text, length), INT32_MAX, &id) ? id : NO_TID;
}

bool perf_read_seconds(struct text word, int64_t *ns)
{
    struct text whole;
    int64_t seconds, fraction;
    if (!perf_take_until(&word, TEXT("."), &whole) || word.length > 9 ||
        !read_number(whole, TIME_LIMIT_NS / NS_PER_S - 1, &seconds) ||
        !read_number(word, NS_PER_S, &fraction))
        return false;
    for (size_t digits = word.length; digits < 9; digits++)
        fraction *= 10;
    *ns = seconds * NS_PER_S + fraction;
    return true;
}

/* ---- Headings ---- */

static bool read_id(struct text word, int64_t *id)
{
    *id = NO_TID;
    return read_number(word, INT32_MAX, id) || text_equal(word, TEXT("-1"));
}

static bool read_ids(struct text word, struct perf_heading *heading)
{
    struct text first;
    int64_t pid = NO_PID, tid;
    if ((perf_take_until(&word, TEXT("/"), &first) && !read_id(first, &pid)) ||
        !read_id(word, &tid))
        return false;
    heading->pid = pid;
    heading->tid = tid;
    return heading->has_id = true;
}

static bool read_cpu(struct text word, int32_t *cpu)
{
    if (!ends_in(word, ']') || word.data[0] != '[')
        return false;
    const struct text inside = {word.data + 1, word.length - 2};
    int64_t number = NO_CPU;
    if (!read_number(inside, MAX_CPU, &number) && !text_equal(inside, TEXT("-01")))
        return false;
    *cpu = (int32_t)number;
    return true;
}

/* Passes over the fields `tod` and `misc`. */
static struct line_end skip_extras(struct line_end tail)
{
    if (tail.word.length >= sizeof "00:00:00" && tail.word.data[2] == ':' &&
        perf_consists_of(last_word(tail.before).word, "0123456789-"))
        tail = last_word(last_word(tail.before).before);
    if (tail.before.length && tail.word.length <= 3 && perf_consists_of(tail.word, "KUHGgMESp")) {
        const struct line_end earlier = last_word(tail.before);
        if (is_digit(end_of(earlier.word)[-1]) || ends_in(earlier.word, ']'))
            return earlier;
    }
    return tail;
}

/* All that comes before the time. */
static void read_task(struct text lead, bool lacks_ids, struct perf_heading *heading)
{
    struct line_end tail = skip_extras(last_word(lead));
    if (read_cpu(tail.word, &heading->cpu))
        tail = last_word(tail.before);
    const bool may_be_id = !lacks_ids || tail.columns >= ID_COLUMNS;
    heading->comm = text_trim(may_be_id && read_ids(tail.word, heading)
                                  ? tail.before
                                  : text_between(lead.data, end_of(tail.word)));
}

static struct perf_heading empty_heading(void)
{
    return (struct perf_heading){
        .pid = NO_PID, .tid = NO_TID, .cpu = NO_CPU, .clock_ns = NO_TIME, .period = NO_PERIOD};
}

/* All that comes after the time. */
static void read_event(struct text rest, struct perf_heading *heading)
{
    heading->rest = rest;
    struct text word = take_word(&rest);
    if (heading->rest.length - rest.length < ADDRESS_COLUMNS &&
        read_number(word, INT64_MAX, &heading->period)) {
        heading->rest = rest;
        word = take_word(&rest);
    }
    if (perf_is_record(word)) {
        size_t length = 0;
        while (length < word.length && word.data[length] != ':' && word.data[length] != '(')
            length++;
        heading->event = first_bytes(word, length);
        heading->rest = text_between(end_of(heading->event), end_of(rest));
    } else if (ends_in(word, ':')) {
        heading->event = first_bytes(word, word.length - 1);
        heading->rest = rest;
    }
}

bool perf_read_timed_heading(struct text line, bool lacks_ids, struct perf_heading *heading)
{
    *heading = empty_heading();
    for (struct text rest = first_bytes(line, MAX_LEAD_BYTES), lead;
         perf_take_until(&rest, TEXT(":"), &lead);) {
        const struct line_end tail = last_word(text_between(line.data, end_of(lead)));
        const struct text after = text_between(rest.data, end_of(line));
        if ((after.length && !is_blank(after.data[0])) ||
            !perf_read_seconds(tail.word, &heading->clock_ns))
            continue;
        read_task(tail.before, lacks_ids, heading);
        read_event(after, heading);
        return heading->comm.length <= MAX_COMM_BYTES;
    }
    return false;
}

/* The colon of "tmux: server" is no event's, since no number comes before it. */
static struct text take_untimed_event(struct text line, struct perf_heading *heading)
{
    for (struct text rest = line, word; (word = take_word(&rest)).length;) {
        if (!ends_in(word, ':'))
            continue;
        const struct text lead = last_word(text_between(line.data, end_of(word))).before;
        const bool follows_number =
            lead.length && (is_digit(end_of(lead)[-1]) || ends_in(lead, ']'));
        if (follows_number || !text_trim(rest).length) {
            heading->event = first_bytes(word, word.length - 1);
            heading->rest = rest;
            return lead;
        }
    }
    struct text lead = line;
    heading->rest = perf_take_frame(&lead).length ? text_skip(line, lead.length) : TEXT("");
    return lead;
}

bool perf_read_untimed_heading(struct text line, bool lacks_ids, struct perf_heading *heading)
{
    *heading = empty_heading();
    const struct text lead = take_untimed_event(line, heading);
    const struct line_end tail = last_word(lead);
    const bool has_period = tail.columns >= PERIOD_COLUMNS && tail.before.length &&
                            read_number(tail.word, INT64_MAX, &heading->period);
    read_task(has_period ? tail.before : lead, lacks_ids, heading);
    return heading->comm.length <= (heading->has_id ? MAX_COMM_BYTES : MAX_UNTIMED_COMM_BYTES);
}

/* ---- Frames ---- */

/* The last address, since the field `addr` prints another before it. One byte that is neither
 * padding nor a digit rules out all the columns after it, so most are never looked at. */
struct text perf_take_frame(struct text *rest)
{
    for (size_t end = rest->length; end >= ADDRESS_COLUMNS;) {
        size_t i = end - ADDRESS_COLUMNS;
        while (i < end && (is_blank(rest->data[i]) || is_hex_digit(rest->data[i])))
            i++;
        if (i == end && !is_blank(rest->data[end - 1]) &&
            (end == rest->length || is_blank(rest->data[end]))) {
            const struct line_end tail = last_word(first_bytes(*rest, end));
            if (tail.columns >= ADDRESS_COLUMNS && tail.word.length < ADDRESS_COLUMNS) {
                const struct text frame = text_between(tail.word.data, end_of(*rest));
                *rest = tail.before;
                return frame;
            }
        }
        end = MIN(i, end - 1);
    }
    return NO_TEXT;
}

/* What is in the parentheses that end `*text`. Those of "f(int)" belong to the symbol, and a path
 * may have its own: "(/a (deleted))". */
static struct text take_image(struct text *text)
{
    size_t depth = 0;
    for (size_t i = ends_in(*text, ')') ? text->length : 0; i-- > 0;) {
        depth += text->data[i] == ')';
        if (text->data[i] != '(' || --depth)
            continue;
        if (i && !is_blank(text->data[i - 1]))
            break;
        const struct text image = {text->data + i + 1, text->length - i - 2};
        *text = text_trim(first_bytes(*text, i));
        return image;
    }
    return NO_TEXT;
}

/* Registers or instruction bytes may follow a sample's only frame. */
static struct text without_later_fields(struct text text)
{
    struct text rest = text, skipped;
    if (!ends_in(text, ')') &&
        (perf_take_until(&rest, TEXT(" (/"), &skipped) ||
         perf_take_until(&rest, TEXT(" (["), &skipped)) &&
        perf_take_until(&rest, TEXT(") "), &skipped))
        return text_between(text.data, rest.data - 1);
    return text;
}

static bool take_offset(struct text *name, uint64_t *offset)
{
    size_t start = name->length;
    while (start && is_hex_digit(name->data[start - 1]))
        start--;
    if (!text_ends_with(first_bytes(*name, start), "+0x"))
        return false;
    const bool is_read = read_address(text_skip(*name, start), offset);
    name->length = start - strlen("+0x");
    return is_read;
}

static struct text if_known(struct text name)
{
    return text_is(name, "[unknown]") ? NO_TEXT : name;
}

bool perf_read_frame(struct text line, struct perf_frame *frame)
{
    *frame = (struct perf_frame){0};
    if (!read_address(take_word(&line), &frame->address))
        return false;
    line = without_later_fields(text_trim(line));
    struct text image = take_image(&line);
    take_offset(&image, &frame->file_offset);
    frame->has_symbol_offset = take_offset(&line, &frame->symbol_offset);
    frame->is_inlined = text_is(image, "inlined");
    frame->image = frame->is_inlined ? NO_TEXT : if_known(image);
    frame->symbol = if_known(line);
    return true;
}

bool perf_is_padded_frame(struct text line)
{
    struct text rest = line;
    uint64_t address;
    return text_starts_with(line, "\t") && read_address(take_word(&rest), &address) &&
           line.length - rest.length == ADDRESS_COLUMNS;
}

/* Where perf finds no source, it prints "??:0", or an image and an address: "libc.so.6[2720f]". */
static bool names_no_source(struct text line)
{
    size_t start = line.length;
    while (start && line.data[start - 1] != '[')
        start--;
    uint64_t address;
    return text_is(line, "??:?") ||
           (start && ends_in(line, ']') &&
            read_address(text_between(line.data + start, end_of(line) - 1), &address));
}

bool perf_read_source_line(struct text line, struct perf_frame *frame)
{
    if (!text_starts_with(line, "  "))
        return false;
    line = text_trim(line);
    if (text_ends_with(line, " (inlined)")) {
        frame->is_inlined = true;
        take_image(&line);
    }
    size_t start = line.length;
    while (start && is_digit(line.data[start - 1]))
        start--;
    int64_t number;
    if (!ends_in(first_bytes(line, start), ':') ||
        !read_number(text_skip(line, start), UINT32_MAX, &number))
        return names_no_source(line);
    if (number) {
        frame->file = first_bytes(line, start - 1);
        frame->line = (uint32_t)number;
    }
    return true;
}
