/* The screen as plain cells. Views paint here, and never see the terminal.
 *
 * All text goes through area_text(), which spells out whatever a terminal would obey. Views draw
 * in Unicode; a grid that must be ASCII translates each character as it is put. */
#ifndef TUI_SCREEN_GRID_H
#define TUI_SCREEN_GRID_H

#include "tui/screen/style.h"

#include <stdio.h>

struct glyph {
    uint32_t code;      /* 0 in the right half of a wide character */
    uint32_t combining; /* one accent, or 0 */
    enum style style;
};

struct grid {
    int width, height;
    bool is_ascii;
    enum palette palette;
    struct glyph *glyphs;
};

/* A rectangle of a grid. Coordinates are from its corner, and what falls outside it is clipped. */
struct area {
    struct grid *grid;
    int x, y, width, height;
};

/* Blanks the grid at a new size, and returns all of it. */
struct area grid_reset(struct grid *grid, int width, int height);
void grid_clear(struct grid *grid);

/* With the palette's escape sequences, if it has one. */
void grid_print(const struct grid *grid, FILE *file);
void grid_add_row(const struct grid *grid, int y, struct buffer *line);

struct area area_part(struct area area, int x, int y, int width, int height);
struct area area_row(struct area area, int y);

/* Takes a point of the grid. */
bool area_contains(struct area area, int grid_x, int grid_y);

/* NULL outside the area. */
struct glyph *area_glyph(struct area area, int x, int y);

/* For a character of the program's own, one column wide. */
void area_put(struct area area, int x, int y, uint32_t code, enum style style);
void area_fill(struct area area, uint32_t code, enum style style);
void area_restyle(struct area area, enum style style);

/* Text that does not fit ends in an ellipsis. These return the x after it. */
int area_text(struct area area, int x, int y, struct text text, enum style style);
int area_printf(struct area area, int x, int y, enum style style, const char *format, ...)
    PRINTF_LIKE(5, 6);

/* Ends at the right edge, and returns the x where it begins. */
int area_text_right(struct area area, int y, struct text text, enum style style);

/* A coloured bar with a label. With no colour to show its length, it is ruled and bracketed. */
void area_bar(struct area bar, struct text label, enum style style);

/* Lights a tab or a chip. With no colour, brackets take the place of its first and last blank. */
void area_light(struct area area);

/* The columns that area_text() would need. */
int shown_width(struct text text);

/* A block from 1 to 8 eighths high. */
uint32_t block_glyph(int eighths);

#endif
