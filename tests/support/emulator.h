/* Enough of an xterm to tell what is on the screen: the text, without its colours. */
#ifndef TESTS_SUPPORT_EMULATOR_H
#define TESTS_SUPPORT_EMULATOR_H

#include "tui/screen/grid.h"

/* A zeroed emulator needs emulator_resize(). */
struct emulator {
    struct grid grid;
    int x, y;               /* x is the width after a character in the last column */
    int top, bottom;        /* the rows that scroll, inclusive */
    uint32_t last_code;     /* for REP */
    struct buffer unparsed; /* the start of a sequence or a character */
};

/* Blanks the screen. */
void emulator_resize(struct emulator *emulator, int columns, int rows);
void emulator_feed(struct emulator *emulator, struct text bytes);

/* Each row without its trailing blanks, and a newline, as `render` prints it. */
void emulator_read(const struct emulator *emulator, struct buffer *screen);
void emulator_clear(struct emulator *emulator);

#endif
