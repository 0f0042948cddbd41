#include "import/spindump/syntax.h"

#include "import/common/slices.h"
#include "import/stacks/numerals.h"

#define HEX_CHARACTERS DIGITS "abcdefABCDEFx"
#define MAX_PRIORITY 127

/* What follows the first occurrence of `mark`, or no text. */
static struct text after_first(struct text text, const char *mark)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == mark[0] && text_starts_with(text_skip(text, i), mark))
            return text_skip(text, i + strlen(mark));
    return NO_TEXT;
}

static bool scan_tid(struct scanner *in, int64_t *tid)
{
    uint64_t number;
    if (!parse_address(scan_span(in, HEX_CHARACTERS), &number) || number > INT64_MAX)
        return false;
    *tid = (int64_t)number;
    return true;
}

bool spin_parse_key(struct text line, const char *key, struct text *value)
{
    struct scanner in = {line};
    if (!scan_accept(&in, key) || !scan_accept(&in, ":"))
        return false;
    *value = text_trim(in.rest);
    return true;
}

struct text spin_parse_process(struct text value, int64_t *pid)
{
    for (struct scanner in = {value}; (in.rest = after_first(in.rest, "[")).data;) {
        const struct text name = {value.data, text_between(value.data, in.rest.data).length - 1};
        if (parse_count(scan_span(&in, DIGITS), pid) && scan_accept(&in, "]"))
            return text_trim(name);
    }
    *pid = NO_PID;
    return value;
}

/* ---- Threads ---- */

/* Quotes within a name are not escaped, so it ends at one that a field could follow. */
static struct text quoted_after(struct text fields, const char *opening)
{
    const struct text name = after_first(fields, opening);
    for (size_t i = 0; i < name.length; i++) {
        const struct text rest = text_skip(name, i + 1);
        if (name.data[i] == '"' &&
            (!rest.length || text_starts_with(rest, "(") || text_starts_with(rest, "  ") ||
             text_starts_with(rest, "\t") || text_starts_with(rest, " Thread name")))
            return (struct text){name.data, i};
    }
    return NO_TEXT;
}

/* Parts the line at "49 samples", which comes after all that is quoted. */
static bool cut_at_count(struct text *line, int64_t *count, struct text *rest)
{
    struct text before = *line, tail;
    while (cut_at_last(&before, " sample", &tail)) {
        struct text start = before;
        if (parse_count(take_last_word(&start), count)) {
            *rest = text_skip(*line, before.length);
            *line = text_trim(start);
            return true;
        }
    }
    return false;
}

bool spin_parse_heading(struct text line, struct spin_heading *heading)
{
    const bool is_heading =
        text_starts_with(line, "Thread 0x") || text_starts_with(line, "Thread <") ||
        text_starts_with(line, "DispatchQueue ") || text_starts_with(line, "Swift Task ");
    struct text rest;
    *heading = (struct spin_heading){NO_TID};
    if (!is_heading || !cut_at_count(&line, &heading->count, &rest))
        return false;
    struct scanner in = {after_first(line, "Thread ")};
    if (!in.rest.data || !scan_tid(&in, &heading->tid) || scan_peek(&in) == ',')
        heading->tid = NO_TID;
    heading->name = quoted_after(line, "Thread name \"");
    heading->queue = quoted_after(line, "DispatchQueue \"");
    if (!heading->queue.data && !heading->name.data && text_ends_with(line, "DispatchQueue 1"))
        heading->queue = TEXT("com.apple.main-thread");
    heading->has_idle_time = after_first(rest, "idle time").data != NULL;

    struct text priority = after_first(rest, "priority ");
    if (!priority.data || !parse_count(take_word(&priority), &heading->priority) ||
        heading->priority > MAX_PRIORITY)
        heading->priority = -1;
    return true;
}

/* ---- Rows of a tree. Names hold every kind of bracket, so they are read from the right. ---- */

/* " 3-14" or " 3" */
static void take_steps(struct text *rest, struct spin_row *row)
{
    struct text before = *rest, last = take_last_word(&before), first = last;
    cut_at_last(&first, "-", &last);
    int64_t ignored;
    if (parse_count(first, &ignored) && parse_count(last, &row->last_step))
        *rest = text_trim(before);
}

/* A state holds brackets too, but only a pid or words are in them. */
static bool take_address(struct text *rest, struct spin_row *row)
{
    for (struct text before = *rest, after; cut_at_last(&before, "[0", &after);) {
        struct scanner in = {text_skip(*rest, before.length + 1)};
        const struct text digits = scan_span(&in, HEX_CHARACTERS);
        if ((text_is(digits, "0") || parse_address(digits, &row->address)) &&
            scan_accept(&in, "]") &&
            (!in.rest.length || text_starts_with(text_trim(in.rest), "("))) {
            row->label = text_between(rest->data, in.rest.data);
            *rest = in.rest;
            return true;
        }
    }
    return false;
}

/* <truncated backtrace>, <User mode> */
static bool take_remark(struct text *rest, struct spin_row *row)
{
    struct text inside = *rest, after;
    if (!text_starts_with(inside, "<") || !cut_at_last(&inside, ">", &after))
        return false;
    row->label = text_between(rest->data, after.data);
    row->kind = text_contains(inside, TEXT("another call tree")) ? ROW_SECOND_VIEW
                : text_contains(inside, TEXT("truncated"))       ? ROW_FRAME
                                                                 : ROW_REMARK;
    *rest = after;
    return true;
}

bool spin_parse_row(struct text line, struct spin_row *row)
{
    struct scanner in = {line};
    *row = (struct spin_row){.is_in_kernel = scan_accept(&in, "*")};
    if (!parse_count(scan_span(&in, DIGITS), &row->count) || !is_blank(scan_peek(&in)))
        return false;
    struct text rest = text_trim(in.rest);
    take_steps(&rest, row);
    if (!take_address(&rest, row) && !take_remark(&rest, row))
        return false;
    rest = text_trim(rest);
    if (text_starts_with(rest, "(") && text_ends_with(rest, ")"))
        row->state = (struct text){rest.data + 1, rest.length - 2};
    return !rest.length || row->state.data;
}

/* " + 40" */
static bool take_offset(struct text *text, uint64_t *offset)
{
    struct text before = *text;
    if (!text_to_uint(take_last_word(&before), offset) || !text_ends_with(before, " + "))
        return false;
    text->length = before.length - strlen(" + ");
    return true;
}

/* The group in parentheses that ends the text. An image's name may have a pair of its own. */
static bool take_group(struct text *text, struct text *inside)
{
    size_t depth = 0;
    for (size_t i = text->length; i-- > 0 && text->data[text->length - 1] == ')';) {
        depth += text->data[i] == ')';
        if (text->data[i] == '(' && !--depth) {
            *inside = (struct text){text->data + i + 1, text->length - i - 2};
            *text = text_trim((struct text){text->data, i});
            return true;
        }
    }
    return false;
}

/* "Store.swift:31,1", "Store.swift" or "<compiler-generated>" */
static void read_place(struct text place, struct spin_frame *frame)
{
    struct text file = place, numbers;
    if (cut_at_last(&file, ":", &numbers)) {
        struct scanner in = {numbers};
        frame->line = scan_decimal(&in);
        place = in.failed ? place : file;
    }
    if (text_starts_with(text_basename(place), "<"))
        frame->line = 0;
    else
        frame->file = place;
}

struct spin_frame spin_parse_frame(struct text label)
{
    struct spin_frame frame = {0};
    struct text address, group;
    uint64_t within;
    if (!cut_enclosed(&label, "[", "]", &address))
        return (struct spin_frame){label};
    struct text name = label = text_trim(label);
    if (take_group(&name, &group) && ((frame.has_offset = take_offset(&group, &frame.offset)) ||
                                      text_is(name, "???") || take_offset(&name, &within))) {
        frame.image = group;
        const struct text image = after_first(group, " in ");
        if (image.data) {
            frame.image = image;
            read_place((struct text){group.data,
                                     text_between(group.data, image.data).length - strlen(" in ")},
                       &frame);
        }
        label = name;
    }
    take_offset(&label, &within);
    frame.symbol = text_is(label, "???") ? NO_TEXT : label;
    return frame;
}

/* "blocked by turnstile waiting for Demo [501] [unique pid 7] thread 0x1a2c after 2 hops" */
struct spin_state spin_parse_state(struct text words, int64_t pid)
{
    struct spin_state state = {STATE_BLOCKED, NO_PID, NO_TID};
    struct scanner thread = {0};
    if (text_starts_with(words, "running")) {
        state.state = STATE_RUNNING;
    } else if (text_starts_with(words, "runnable")) {
        state.state = STATE_RUNNABLE;
    } else if (cut_at_last(&words, " thread ", &thread.rest) &&
               scan_tid(&thread, &state.blocker_tid)) {
        spin_parse_process(words, &state.blocker_pid);
        if (state.blocker_pid == NO_PID)
            state.blocker_pid = pid;
    }
    return state;
}

/* ---- Images ---- */

bool spin_parse_image(struct text line, struct spin_image *image)
{
    struct scanner in = {line};
    *image = (struct spin_image){0};
    scan_accept(&in, "*");
    if (!parse_address(scan_span(&in, HEX_CHARACTERS), &image->start) || !scan_accept(&in, " -"))
        return false;
    const struct text path = after_first(in.rest, " /");
    if (path.data) {
        image->path = (struct text){path.data - 1, path.length + 1};
        in.rest = text_between(in.rest.data, image->path.data);
    }
    struct text uuid, after;
    if (cut_at_last(&in.rest, "<", &uuid) && cut_at_last(&uuid, ">", &after))
        image->uuid = uuid;
    return true;
}
