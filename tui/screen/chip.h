/* An option as a key and a word, lit while it is on. A row of them shows what a view can do. */
#ifndef TUI_SCREEN_CHIP_H
#define TUI_SCREEN_CHIP_H

#include "tui/screen/grid.h"

/* Returns the part of the row that it took, for the mouse: none, if it did not fit. */
struct area chip_draw(struct area row, int x, char key, const char *words, bool is_on);

#endif
