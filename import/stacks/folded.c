/* Folded stacks, as Brendan Gregg's FlameGraph defined them: frames from the outermost in, between
 * semicolons, and then a count.
 *
 *     main;parse;read 12
 *
 * flamegraph.pl also takes fractions. The count is the last field, so a name may end in a number.
 */
#include "import/common/slices.h"
#include "import/stacks/clockless.h"
#include "import/stacks/importers.h"
#include "import/stacks/numerals.h"

#include <inttypes.h>

/* A line that fills the whole head shows no count, and is known by having this many frames. */
#define LONG_LINE_FRAMES 200

struct folded_line {
    struct text stack;
    struct real_count count;
};

/* A line whose meaning depends on later lines. */
struct held_line {
    char *stack;
    struct real_count count;
    int64_t line_number;
};

struct folded {
    struct clockless reader;
    bool is_past_preamble;
    int64_t line_count, two_number_count;
    double remainder;               /* of fractions, carried on so that the total is right */
    ARRAY(struct held_line) titles; /* "Web Content 12", or "Profile of May 12" */
};

static bool split_line(struct text line, struct folded_line *parsed)
{
    const struct text count = take_last_word(&line);
    parsed->stack = text_trim(line);
    return line.length && parse_real_count(count, &parsed->count);
}

/* Prose and code put a space after a semicolon, and a table has quotes or ends in a number. */
static bool looks_like_calls(struct text stack)
{
    bool has_call = false, has_name = false;
    for (size_t i = 1; i < stack.length; i++) {
        const char c = stack.data[i];
        if (stack.data[i - 1] == ';' && c != ' ' && c != '\t') {
            has_call = true;
            has_name = false;
        }
        has_name = has_name || !is_one_of(c, DIGITS " .,:/-");
    }
    return has_call && has_name && !text_contains(stack, TEXT("\":")) &&
           !text_contains(stack, TEXT("\";\""));
}

/* A stack that begins as a comment does is written with an empty frame in front. */
static bool says_nothing(struct text line)
{
    line = text_trim(line);
    return !line.length || text_is(line, "#") || text_starts_with(line, "# ");
}

static bool is_one_long_stack(struct text head)
{
    size_t frames = 0;
    for (size_t i = 0; i < head.length; i++)
        frames += head.data[i] == ';';
    return frames >= LONG_LINE_FRAMES && !has_byte(head, '\n') && !has_byte(head, '"') &&
           !has_byte(head, '=') && !has_byte(head, '\0');
}

static bool probe(const struct input *input)
{
    const bool is_cut = input->head.length >= PROBE_BYTES;
    size_t preamble = 0, good = 0, bad = 0;
    bool has_calls = false;
    struct text line;
    for (struct text rest = input->head; lines_take(&rest, &line) && (rest.length || !is_cut);) {
        struct folded_line parsed;
        if (says_nothing(line))
            continue;
        if (split_line(line, &parsed)) {
            good++;
            has_calls = has_calls || looks_like_calls(parsed.stack);
        } else if (has_calls) {
            bad++;
        } else {
            preamble++;
        }
    }
    return (has_calls && good >= bad && preamble <= MAX_PREAMBLE_LINES) ||
           (is_cut && is_one_long_stack(input->head));
}

/* The semicolons of Rust's `[T; N]` and of Java's `Lapp/Main;::run` are parts of names. */
static bool is_within_name(struct text before, struct text after)
{
    if (text_starts_with(after, " "))
        return has_byte(before, '[');
    return text_starts_with(after, "::") && has_byte(before, '/') &&
           (text_starts_with(before, "L") || text_contains(before, TEXT("->L")));
}

static struct text take_label(struct text *stack)
{
    struct text label = {stack->data, 0};
    for (;; label.length++) {
        const struct text rest = text_skip(*stack, label.length);
        const char *end = memchr(rest.data, ';', rest.length);
        label.length = end ? (size_t)(end - label.data) : stack->length;
        if (!end ||
            !is_within_name(text_between(rest.data, end), text_skip(*stack, label.length + 1)))
            break;
    }
    *stack = text_skip(*stack, label.length + 1);
    return text_trim(label);
}

static int64_t whole_weight(struct folded *folded, struct real_count count)
{
    if (count.fraction <= 0)
        return count.whole;
    writer_warn(folded->reader.writer, "counts-rounded",
                "counts with fractions were rounded, keeping their total; multiply them by 1000 "
                "to keep more");
    folded->remainder += count.fraction;
    const int carry = folded->remainder >= 0.5;
    folded->remainder -= carry;
    return count.whole + carry;
}

static void add_line(struct folded *folded, struct folded_line parsed)
{
    struct clockless *reader = &folded->reader;
    folded->line_count++;
    folded->two_number_count += split_line(parsed.stack, &(struct folded_line){0});
    stack_id stack = 0;
    for (size_t depth = 0; parsed.stack.length && stack_has_room(reader->writer, depth);) {
        const struct text label = take_label(&parsed.stack);
        if (label.length) {
            stack = writer_stack_push(reader->writer, stack, clockless_frame(reader, label));
            depth++;
        }
    }
    clockless_add(reader, (struct call_site){.stack = stack}, whole_weight(folded, parsed.count));
}

static struct held_line hold(const struct folded *folded, struct folded_line parsed)
{
    return (struct held_line){text_copy(parsed.stack), parsed.count, folded->reader.line_number};
}

/* Words and a number above the first stack are a stack if those words are a frame elsewhere. */
static void settle_titles(struct folded *folded)
{
    ARRAY_EACH (struct held_line, held, &folded->titles) {
        const struct folded_line parsed = {text_of(held->stack), held->count};
        if (!has_byte(parsed.stack, ' ') || interner_find(&folded->reader.labels, parsed.stack))
            add_line(folded, parsed);
        else
            writer_report(folded->reader.writer, SEVERITY_NOTE, "title-skipped", 1,
                          "line %" PRId64 " was taken for a title, though it ends in a number",
                          held->line_number);
        free(held->stack);
    }
    ARRAY_CLEAR(&folded->titles);
}

static bool may_be_title(const struct folded *folded, struct text stack)
{
    const bool is_function = text_ends_with(stack, ")") || text_contains(stack, TEXT("::"));
    return folded->titles.count < MAX_PREAMBLE_LINES && has_byte(stack, ' ') && !is_function &&
           !looks_like_calls(stack);
}

static void read_line(struct folded *folded, struct folded_line parsed)
{
    if (!folded->is_past_preamble && may_be_title(folded, parsed.stack)) {
        ARRAY_PUSH(&folded->titles, hold(folded, parsed));
        return;
    }
    folded->is_past_preamble = true;
    add_line(folded, parsed);
}

/* Other tools put nothing in front of such a stack, so it cannot be told from a comment. */
static void skip_comment(struct folded *folded, struct folded_line parsed)
{
    const bool has_calls = looks_like_calls(parsed.stack);
    if (!text_ends_with(parsed.stack, ":"))
        writer_report(folded->reader.writer, has_calls ? SEVERITY_WARNING : SEVERITY_NOTE,
                      has_calls ? "comment-like-stack" : "comment-skipped", 1,
                      "line %" PRId64
                      " was taken for a comment; if it is a stack, put a semicolon before it",
                      folded->reader.line_number);
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct folded folded = {.reader = clockless_begin(import, input, "Reading folded stacks")};
    for (struct text line; clockless_next_line(&folded.reader, &line);) {
        struct folded_line parsed;
        const bool has_count = split_line(line, &parsed);
        if (has_count && says_nothing(line))
            skip_comment(&folded, parsed);
        else if (has_count)
            read_line(&folded, parsed);
        else if (folded.is_past_preamble && !says_nothing(line))
            clockless_skip_line(&folded.reader, "a stack followed by a count");
    }
    settle_titles(&folded);
    if (folded.line_count && folded.two_number_count == folded.line_count)
        writer_warn(
            import->writer, "two-counts",
            "every line ends in two numbers, and the first was taken for part of a name. If "
            "this is a differential file, give `lanescope diff` the two originals");
    return clockless_finish(&folded.reader, "no stack here has a count above 0", error);
}

const struct importer folded_importer = {"folded stacks", probe, load};
