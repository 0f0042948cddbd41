/* Signals only set flags here. The work that they ask for is done where it is safe. */
#ifndef TUI_SCREEN_SIGNALS_H
#define TUI_SCREEN_SIGNALS_H

#include <stdbool.h>

/* Catches the signals that end a program, so that it can clean up first. */
void signals_catch(void);

/* Also those that nobody sends on purpose, for work that must not be left half done. */
void signals_catch_stray(void);

/* Whether one of them has come. */
bool signals_ending(void);

/* Takes back a SIGINT, where Ctrl-C cancels some work and not the program. True if one had come. */
bool signals_take_interrupt(void);

/* If such a signal has come, dies of it, so that the exit status is honest. */
void signals_reraise(void);

void signals_catch_suspend(void);
bool signals_take_suspend(void);

/* Stops as Ctrl-Z would have, and returns after `fg`. */
void signals_suspend(void);

#endif
