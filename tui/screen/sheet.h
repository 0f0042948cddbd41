/* Lines of text, each with a label at its left, that scroll: the detail pane, help, warnings. */
#ifndef TUI_SCREEN_SHEET_H
#define TUI_SCREEN_SHEET_H

#include "core/base/alloc.h"
#include "tui/screen/grid.h"

struct sheet_line {
    char *label;
    struct buffer text;
    enum style label_style, text_style;
};

/* A zeroed sheet is empty. */
struct sheet {
    ARRAY(struct sheet_line) lines;
    int scroll; /* in rows as drawn; sheet_draw() keeps it in bounds */

    /* What its writer has told of, for `u`; or 0. */
    stack_id stack;
    frame_id frame;
};

/* Adds a line, and returns its text to be filled in before the next is added. */
struct buffer *sheet_add(struct sheet *sheet, const char *label, enum style label_style,
                         enum style text_style);

/* The same in the usual styles: a dim label, and plain text. */
struct buffer *sheet_add_detail(struct sheet *sheet, const char *label);

/* With `wraps`, a long text goes on in the next rows. Returns how many rows lie below the area. */
int sheet_draw(struct sheet *sheet, struct area area, int label_width, bool wraps);

/* One text, wrapped. Returns how many rows it needs, whether or not the area has them. */
int draw_paragraph(struct area area, const char *text, enum style style);

/* As plain text, for the clipboard. */
void sheet_print(const struct sheet *sheet, struct buffer *out);

/* Removes the lines, and keeps the scroll position. */
void sheet_clear(struct sheet *sheet);

#endif
