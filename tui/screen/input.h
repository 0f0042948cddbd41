/* Keys and mouse events, and the names that action tables and `render --keys` spell them by. */
#ifndef TUI_SCREEN_INPUT_H
#define TUI_SCREEN_INPUT_H

#include "core/base/text.h"

/* A key is a Unicode character, or one of these. */
enum special_key {
    INPUT_TAB = '\t',
    INPUT_ENTER = '\n',
    INPUT_ESCAPE = 0x1B,
    INPUT_BACKSPACE = 0x7F,
    INPUT_UP = 0x110000,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
    INPUT_RESIZE,
    MOUSE_MOVE,
    MOUSE_PRESS,
    MOUSE_DRAG,
    MOUSE_RELEASE,
    MOUSE_WHEEL_UP,
    MOUSE_WHEEL_DOWN,
    MOUSE_WHEEL_LEFT,
    MOUSE_WHEEL_RIGHT,
};

#define CONTROL_KEY(letter) ((uint32_t)(letter)&0x1F)

struct user_input {
    uint32_t key;
    int x, y; /* of the mouse, in the grid */
};

static inline bool input_is_mouse(const struct user_input *input)
{
    return input->key >= MOUSE_MOVE;
}

/* Takes one input off a script that is not empty: a character, or a name such as <Enter>, <C-u>
 * or <Press:10,5>. A `<` that begins no name stands for itself. */
struct user_input input_next(struct text *script);

/* These add to a script what input_next() reads back: one input, text as it is typed, and a command
 * at the `:` prompt. */
void input_spell(struct buffer *script, const struct user_input *input);
void input_spell_text(struct buffer *script, struct text text);
void input_spell_command(struct buffer *script, const char *name, const char *operand);

#endif
