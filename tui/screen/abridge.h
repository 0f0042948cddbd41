/* Makes a long C++, Rust or Swift name fit, and keeps the part that tells it from others. */
#ifndef TUI_SCREEN_ABRIDGE_H
#define TUI_SCREEN_ABRIDGE_H

#include "tui/screen/grid.h"

/* Gives up, in this order: ABI tags and the scopes and nested lists within brackets, the lists
 * themselves, and the outermost scopes. What it adds may still be too wide, if one word is. */
void abridge_name(struct buffer *out, struct text name, int columns);

/* For "inner < outer < ...": abridges each name, and ends the list once it has filled `columns`. */
void abridge_stack(struct buffer *out, struct text stack, int columns);

/* As area_text(), abridged to the rest of the row. */
int area_name(struct area area, int x, int y, struct text name, enum style style);

#endif
