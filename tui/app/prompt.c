#include "tui/app/prompt.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "tui/app/app.h"
#include "tui/app/typed_commands.h"

#define MAX_PROMPT_BYTES 8192

void prompt_open(struct app *app, enum prompt_kind kind)
{
    const struct view *view = views[app->place.view];
    if ((kind == PROMPT_SEARCH && !view->search) || (kind == PROMPT_FILTER && !view->filter)) {
        app_say(app, STYLE_DIM, "This view has no %s", kind == PROMPT_SEARCH ? "search" : "filter");
        return;
    }
    struct prompt *prompt = &app->prompt;
    prompt->kind = kind;
    prompt->caption = label_printf("%c", kind);
    prompt->stored = prompt->history.count;
    buffer_truncate(&prompt->before, 0);
    buffer_truncate(&prompt->after, 0);
}

static size_t last_character_start(const struct buffer *text)
{
    size_t start = text->length;
    while (start && (text->data[--start] & 0xC0) == 0x80)
        continue;
    return start;
}

/* Puts the caret at a byte of the whole text. */
static void move_caret(struct prompt *prompt, size_t position)
{
    buffer_add(&prompt->before, buffer_text(&prompt->after));
    buffer_set(&prompt->after, text_skip(buffer_text(&prompt->before), position));
    buffer_truncate(&prompt->before, position);
}

static void move_right(struct prompt *prompt)
{
    struct text rest = buffer_text(&prompt->after);
    if (rest.length)
        utf8_next(&rest);
    move_caret(prompt, prompt->before.length + prompt->after.length - rest.length);
}

static void erase_word(struct buffer *text)
{
    while (text_ends_with(buffer_text(text), " "))
        buffer_truncate(text, text->length - 1);
    while (text->length && !text_ends_with(buffer_text(text), " "))
        buffer_truncate(text, text->length - 1);
}

/* Steps through what was typed at this kind of prompt; past the newest lies an empty line. */
static void step_history(struct prompt *prompt, bool is_older)
{
    const size_t count = prompt->history.count;
    size_t position = prompt->stored;
    do {
        if (position == (is_older ? 0 : count))
            return;
        position = is_older ? position - 1 : position + 1;
    } while (position < count && prompt->history.items[position][0] != (char)prompt->kind);
    prompt->stored = position;
    buffer_truncate(&prompt->before, 0);
    buffer_truncate(&prompt->after, 0);
    if (position < count)
        buffer_add_string(&prompt->before, prompt->history.items[position] + 1);
}

static void edit(struct prompt *prompt, uint32_t key)
{
    if (key == INPUT_BACKSPACE)
        buffer_truncate(&prompt->before, last_character_start(&prompt->before));
    else if (key == CONTROL_KEY('w'))
        erase_word(&prompt->before);
    else if (key == CONTROL_KEY('u'))
        buffer_truncate(&prompt->before, 0);
    else if (key == INPUT_LEFT)
        move_caret(prompt, last_character_start(&prompt->before));
    else if (key == INPUT_RIGHT)
        move_right(prompt);
    else if (key == INPUT_HOME || key == CONTROL_KEY('a'))
        move_caret(prompt, 0);
    else if (key == INPUT_END || key == CONTROL_KEY('e'))
        move_caret(prompt, SIZE_MAX);
    else if (key == INPUT_UP || key == INPUT_DOWN)
        step_history(prompt, key == INPUT_UP);
    else if (key < INPUT_UP && utf8_is_printable(key) &&
             prompt->before.length + prompt->after.length < MAX_PROMPT_BYTES)
        utf8_add(&prompt->before, key);
}

/* However the line was edited, this is what it came to. */
static void tell_trail(struct app *app, enum prompt_kind kind, struct text typed, bool submits)
{
    struct buffer *keys = &app->trail.typed;
    buffer_add_char(keys, (char)kind);
    input_spell_text(keys, typed);
    input_spell(keys, &(struct user_input){submits ? INPUT_ENTER : INPUT_ESCAPE});
    if (kind == PROMPT_NAME || (!submits && kind != PROMPT_FILTER))
        trail_leave_out(app);
}

void prompt_handle(struct app *app, const struct user_input *input)
{
    struct prompt *prompt = &app->prompt;
    const struct view *view = views[app->place.view];
    const enum prompt_kind kind = prompt->kind;
    if (input_is_mouse(input))
        return;
    const bool is_empty = !prompt->before.length && !prompt->after.length;
    const bool cancels = input->key == INPUT_ESCAPE || (input->key == INPUT_BACKSPACE && is_empty);
    const bool submits = input->key == INPUT_ENTER;
    edit(prompt, input->key);
    if (cancels || submits)
        prompt->kind = PROMPT_NONE;

    char *entry = string_printf("%c%s%s", kind, buffer_string(&prompt->before),
                                buffer_string(&prompt->after));
    const struct text typed = cancels ? TEXT("") : text_trim(text_of(entry + 1));
    if (cancels || submits)
        tell_trail(app, kind, typed, submits);
    if (kind == PROMPT_FILTER)
        view->filter(app, typed);
    else if (submits && kind == PROMPT_NAME)
        bookmarking_take_name(app, typed);
    else if (submits && kind == PROMPT_SEARCH)
        view->search(app, typed);
    else if (submits && typed.length)
        typed_command_run(app, typed);

    if (submits && typed.length && !text_starts_with(text_of(entry), ":at "))
        ARRAY_PUSH(&prompt->history, entry);
    else
        free(entry);
}

void prompt_draw(const struct prompt *prompt, struct area row)
{
    /* A long line scrolls, to keep the caret in view. */
    const int start = area_text(row, 1, 0, text_of(prompt->caption.text), STYLE_ACCENT) +
                      (prompt->kind == PROMPT_NAME);
    const int caret = MIN(start + shown_width(buffer_text(&prompt->before)), row.width - 2);
    const struct area line = area_part(row, start, 0, row.width, 1);
    area_text(line, caret - start - shown_width(buffer_text(&prompt->before)), 0,
              buffer_text(&prompt->before), STYLE_PLAIN);
    area_text(row, caret, 0, buffer_text(&prompt->after), STYLE_PLAIN);
    area_restyle(area_part(row, caret, 0, 1, 1), STYLE_SELECTED);
}

void prompt_clear(struct prompt *prompt)
{
    buffer_clear(&prompt->before);
    buffer_clear(&prompt->after);
    ARRAY_EACH (char *, entry, &prompt->history)
        free(*entry);
    ARRAY_CLEAR(&prompt->history);
}
