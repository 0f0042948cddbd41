/* What DTrace prints for an aggregation by stack, such as `@[ustack()] = count()`: frames from the
 * innermost out, and then the value.
 *
 *       bash                                   another key, if there is one
 *                   libc.so.1`read+0x15
 *                   bash`main+0x2a
 *                    12
 *
 * With stack() and ustack() together, a blank line parts the kernel's frames from the user's. A key
 * that follows the stack shares the value's line. quantize() gives a histogram for a value. */
#include "import/common/slices.h"
#include "import/stacks/clockless.h"
#include "import/stacks/importers.h"
#include "import/stacks/numerals.h"

#include <inttypes.h>

/* Keys are indented by 2 and frames by 14. This tells them apart where a frame has no image, as
 * with jstack(). */
#define LEAST_FRAME_INDENT 8

#define FENCE "```" /* of Markdown */

enum line_kind {
    LINE_BLANK,
    LINE_HEADING,   /* of the probes that fired, or one of those */
    LINE_OTHER,     /* from printf(), or from dtrace itself */
    LINE_FRAME,     /* `name` */
    LINE_KEY,       /* `name` */
    LINE_VALUE,     /* `value`, after the key `name` if there is one */
    LINE_HISTOGRAM, /* its title */
    LINE_BUCKET,    /* `value` */
};

struct dtrace_line {
    enum line_kind kind;
    struct text name;
    int64_t value;
};

struct dtrace {
    struct clockless reader;
    ARRAY(frame_id) frames; /* innermost first */
    frame_id key;           /* shown as the outermost frame */
    int64_t record_line;    /* where those began; 0 if there are none */
    bool is_in_histogram;
    bool is_past_preamble;

    /* Numbers with no frames above: keys if a frame comes next, or else an empty stack's value. */
    bool has_lone_value;
    int64_t lone_value;
    struct buffer lone_line;
};

static bool names_code(struct text name)
{
    uint64_t address;
    const struct text image = image_of_label(name);
    return (image.length && !has_byte(image, ':') && !has_byte(image, ';') &&
            !text_contains(image, TEXT("  "))) ||
           parse_address(name, &address);
}

/* "CPU     ID                    FUNCTION:NAME" */
static bool is_heading(struct text text)
{
    return text_starts_with(text, "CPU ") && text_ends_with(text, " FUNCTION:NAME");
}

/* "0  64091                        :tick-60s" */
static bool is_firing(struct text text)
{
    struct scanner in = {text};
    return scan_span(&in, DIGITS).length && scan_span(&in, " ").length &&
           scan_span(&in, DIGITS).length && has_byte(in.rest, ':');
}

static struct dtrace_line classify(struct text raw)
{
    struct dtrace_line line = {.name = text_trim(raw)};
    const size_t indent = indent_of(raw);
    struct text before = line.name;
    const bool ends_in_number = parse_count(take_last_word(&before), &line.value);
    if (!line.name.length)
        line.kind = LINE_BLANK;
    else if (is_heading(line.name) || is_firing(line.name))
        line.kind = LINE_HEADING;
    else if (text_starts_with(line.name, "value ") && text_ends_with(line.name, "- count"))
        line.kind = LINE_HISTOGRAM;
    else if (ends_in_number && text_contains(before, TEXT(" |")))
        line.kind = LINE_BUCKET;
    else if (ends_in_number && (!before.length || (indent && text_ends_with(before, "  "))))
        line = (struct dtrace_line){LINE_VALUE, text_trim(before), line.value};
    else if (indent >= LEAST_FRAME_INDENT ||
             (names_code(line.name) && (indent || !has_byte(image_of_label(line.name), ' '))))
        line.kind = LINE_FRAME;
    else
        line.kind = indent ? LINE_KEY : LINE_OTHER;
    return line;
}

/* Finds the first stack with a value, which `dtrace -c` prints after all of the program's output.
 */
struct first_stack_search {
    bool has_frame, has_code;
    bool has_heard_dtrace; /* so that frames need no image, as with jstack() */
};

static bool ends_first_record(struct first_stack_search *search, struct dtrace_line line,
                              struct text raw)
{
    const bool has_stack = search->has_code || (search->has_frame && search->has_heard_dtrace);
    if ((line.kind == LINE_HISTOGRAM && (has_stack || search->has_heard_dtrace)) ||
        (line.kind == LINE_VALUE && indent_of(raw) &&
         (has_stack ||
          (has_byte(line.name, '`') && names_code(line.name) && !has_byte(line.name, ';')))))
        return true;
    search->has_heard_dtrace |= is_heading(line.name) || text_starts_with(line.name, "dtrace: ");
    if (line.kind == LINE_FRAME) {
        search->has_frame = true;
        search->has_code = search->has_code || (indent_of(raw) && names_code(line.name));
    } else if (line.kind != LINE_BLANK) {
        search->has_frame = search->has_code = false;
    }
    return false;
}

/* The program may print anything before and after. Only a fence on both sides makes it a page that
 * quotes DTrace. */
static bool probe(const struct input *input)
{
    struct first_stack_search search = {0};
    struct text rest = input->head, text;
    bool is_found = false, is_fenced = false;
    while (!is_found && lines_take(&rest, &text)) {
        is_fenced ^= text_starts_with(text, FENCE);
        is_found = is_heading(text_trim(text)) || ends_first_record(&search, classify(text), text);
    }
    while (is_fenced && lines_take(&rest, &text))
        is_found &= !text_starts_with(text, FENCE);
    return is_found;
}

static frame_id frame_of(struct dtrace *dtrace, struct text name)
{
    struct text symbol = name, offset;
    uint64_t number;
    if (cut_at_last(&symbol, "+", &offset) && parse_address(offset, &number) && symbol.length)
        name = symbol;
    return clockless_frame(&dtrace->reader, name);
}

/* Several keys are padded into columns, and become one name. */
static frame_id frame_of_keys(struct dtrace *dtrace, struct text keys)
{
    struct buffer name = {0};
    for (size_t i = 0; i < keys.length; i++)
        if (keys.data[i] != ' ' || !text_ends_with(buffer_text(&name), " "))
            buffer_add_char(&name, keys.data[i]);
    const frame_id frame = clockless_frame(&dtrace->reader, buffer_text(&name));
    buffer_clear(&name);
    return frame;
}

static void add_value(struct dtrace *dtrace, int64_t value)
{
    struct writer *writer = dtrace->reader.writer;
    stack_id stack = dtrace->key ? writer_stack_push(writer, 0, dtrace->key) : 0;
    for (size_t depth = 0; depth < dtrace->frames.count && stack_has_room(writer, depth); depth++)
        stack = writer_stack_push(writer, stack,
                                  dtrace->frames.items[dtrace->frames.count - 1 - depth]);
    clockless_add(&dtrace->reader, (struct call_site){.stack = stack}, value);
    dtrace->is_past_preamble = true;
}

static void end_record(struct dtrace *dtrace)
{
    dtrace->frames.count = 0;
    dtrace->key = 0;
    dtrace->record_line = 0;
    dtrace->is_in_histogram = false;
}

static void abandon_record(struct dtrace *dtrace)
{
    if (dtrace->record_line && !dtrace->is_in_histogram && dtrace->is_past_preamble)
        writer_warn_of_loss(
            dtrace->reader.writer, "value-missing",
            "stacks with no value after them were left out, the first at line %" PRId64,
            dtrace->record_line);
    end_record(dtrace);
}

static void settle_lone_value(struct dtrace *dtrace, bool is_key)
{
    if (!dtrace->has_lone_value)
        return;
    dtrace->has_lone_value = false;
    struct text keys = text_trim(buffer_text(&dtrace->lone_line));
    if (!is_key)
        take_last_word(&keys);
    if (keys.length)
        dtrace->key = frame_of_keys(dtrace, text_trim(keys));
    if (!is_key) {
        add_value(dtrace, dtrace->lone_value);
        end_record(dtrace);
    }
}

static void read_value(struct dtrace *dtrace, struct dtrace_line line, struct text raw)
{
    if (!dtrace->frames.count && !names_code(line.name)) {
        dtrace->has_lone_value = true;
        dtrace->lone_value = line.value;
        buffer_set(&dtrace->lone_line, raw);
        return;
    }
    if (line.name.length)
        ARRAY_PUSH(&dtrace->frames, frame_of_keys(dtrace, line.name));
    add_value(dtrace, line.value);
    end_record(dtrace);
}

/* "dtrace: 12 aggregation drops on CPU 3" means that samples were lost. */
static void read_other(struct dtrace *dtrace, struct text text)
{
    if (!text_starts_with(text, "dtrace: ")) {
        if (dtrace->is_past_preamble)
            clockless_skip_line(&dtrace->reader, "a frame, a key or a value");
    } else if (text_contains(text, TEXT(" drop")) || text_contains(text, TEXT("error on"))) {
        writer_warn_of_loss(dtrace->reader.writer, "dtrace-lost-data", "line %" PRId64 ": %.*s",
                            dtrace->reader.line_number, TEXT_ARGS(text));
    }
}

static void read_part(struct dtrace *dtrace, struct dtrace_line line)
{
    const bool is_frame = line.kind == LINE_FRAME;
    /* What is indented above the first stack may be a banner. */
    if (!dtrace->is_past_preamble && is_frame && names_code(line.name))
        dtrace->is_past_preamble = true;
    if (!is_frame && !dtrace->frames.count)
        abandon_record(dtrace);
    if (!dtrace->record_line)
        dtrace->record_line = dtrace->reader.line_number;
    if (is_frame)
        ARRAY_PUSH(&dtrace->frames, frame_of(dtrace, line.name));
    else
        dtrace->key = frame_of_keys(dtrace, line.name);
}

static void read_line(struct dtrace *dtrace, struct text raw)
{
    const struct dtrace_line line = classify(raw);
    settle_lone_value(dtrace, line.kind == LINE_FRAME);
    if (dtrace->is_in_histogram && line.kind != LINE_BUCKET && line.kind != LINE_BLANK)
        end_record(dtrace);
    switch (line.kind) {
    case LINE_BLANK:
        if (!dtrace->is_past_preamble)
            end_record(dtrace);
        break;
    case LINE_HEADING:
        abandon_record(dtrace);
        break;
    case LINE_OTHER:
        read_other(dtrace, line.name);
        break;
    case LINE_FRAME:
    case LINE_KEY:
        read_part(dtrace, line);
        break;
    case LINE_VALUE:
        if (dtrace->frames.count || indent_of(raw))
            read_value(dtrace, line, raw);
        else
            read_other(dtrace, raw); /* a number of the program's own */
        break;
    case LINE_HISTOGRAM:
        dtrace->is_in_histogram = true;
        break;
    case LINE_BUCKET:
        if (dtrace->is_in_histogram)
            add_value(dtrace, line.value);
        else
            read_other(dtrace, line.name);
        break;
    }
}

/* Of the lines before its end, only the last that are indented are DTrace's:
 * the program may well have printed numbers. */
static void read_first_record(struct dtrace *dtrace)
{
    struct first_stack_search search = {0};
    struct buffer held = {0};
    int64_t first_held = 1;
    for (struct text raw; clockless_next_line(&dtrace->reader, &raw);) {
        const struct dtrace_line line = classify(raw);
        if (line.kind == LINE_OTHER)
            read_other(dtrace, line.name);
        const bool is_own = !line.name.length || indent_of(raw) || line.kind == LINE_FRAME;
        const bool is_aside =
            text_starts_with(line.name, "dtrace: ") && !text_ends_with(line.name, " has exited");
        if ((!is_own && !is_aside) || held.length > MAX_LINE_BYTES) {
            buffer_truncate(&held, 0);
            first_held = dtrace->reader.line_number + 1;
        } else {
            buffer_printf(&held, "%.*s\n", TEXT_ARGS(is_own ? raw : NO_TEXT));
        }
        if (ends_first_record(&search, line, raw)) {
            dtrace->reader.line_number = first_held;
            for (struct text rest = buffer_text(&held); lines_take(&rest, &raw);
                 dtrace->reader.line_number++)
                read_line(dtrace, raw);
            break;
        }
    }
    buffer_clear(&held);
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct dtrace dtrace = {.reader = clockless_begin(import, input, "Reading DTrace's stacks")};
    read_first_record(&dtrace);
    for (struct text line; clockless_next_line(&dtrace.reader, &line);)
        read_line(&dtrace, line);
    settle_lone_value(&dtrace, false);
    abandon_record(&dtrace);
    ARRAY_CLEAR(&dtrace.frames);
    buffer_clear(&dtrace.lone_line);
    return clockless_finish(&dtrace.reader, DTRACE_WITHOUT_STACKS, error);
}

const struct importer dtrace_importer = {"DTrace stack aggregations", probe, load,
                                         .may_begin_late = true};
