/* The one module that talks to curses. There is one terminal, so it has no handle. */
#ifndef TUI_SCREEN_TERMINAL_H
#define TUI_SCREEN_TERMINAL_H

#include "tui/screen/grid.h"
#include "tui/screen/input.h"

struct terminal_options {
    bool uses_color;
    bool uses_mouse;
    bool forces_unicode;
};

/* Whether terminal_open() stands a chance; ask before any long wait. */
bool terminal_is_there(struct error *error);

bool terminal_open(const struct terminal_options *options, struct error *error);

/* Restores the terminal. Safe to call twice, and called at exit. */
void terminal_close(void);

bool terminal_has_unicode(void);
enum palette terminal_palette(void);

/* The name that had to stand in for an unknown TERM, or NULL. */
const char *terminal_substitute(void);

void terminal_size(int *width, int *height);

/* Puts the grid on the screen from row `top` down, sending only what differs. */
void terminal_show(const struct grid *grid, int top);

/* Leaves the screen to another program. Returns the descriptor that keys come from. */
int terminal_lend(void);
void terminal_take_back(void);

/* For long work, which must see to these itself. The first returns after `fg`, and tells whether
 * Ctrl-Z had been pressed. */
bool terminal_suspend_if_asked(void);
bool terminal_has_gone(void);

/* An input that is already waiting. */
bool terminal_poll(struct user_input *input);

/* While this descriptor is readable, terminal_wait() gives INPUT_RESIZE, which only redraws. */
void terminal_wake_on(int descriptor);

/* Sleeps until there is one, handling Ctrl-Z meanwhile. False if a signal asks the program to end
 * or the terminal has gone. */
bool terminal_wait(struct user_input *input);

/* Terminals drop a longer text. */
#define MAX_COPY_BYTES 65536

/* Asks the terminal to put text on the clipboard. Nothing tells whether it did. */
void terminal_copy(struct text text);

#endif
