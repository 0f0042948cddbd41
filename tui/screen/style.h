/* What a cell means, and how that looks with 256 colours, with 8, and with none.
 *
 * The terminal's own background is kept and is not known, so every colour that is drawn on it is a
 * middle tone that reads on both dark and light. Colour is never the only signal. */
#ifndef TUI_SCREEN_STYLE_H
#define TUI_SCREEN_STYLE_H

#include "core/model/model.h"

#define HUE_COUNT 8

enum style {
    STYLE_PLAIN,
    STYLE_DIM,
    STYLE_BOLD,
    STYLE_ACCENT,   /* keys, and small things to notice */
    STYLE_SELECTED, /* the current row, tab or item */
    STYLE_WARNING,
    STYLE_ERROR,
    STYLE_CURSOR,
    STYLE_CURSOR_FILL,
    STYLE_RUNNING,
    STYLE_RUNNABLE,
    STYLE_BLOCKED,
    STYLE_PREEMPTED,
    STYLE_INTERRUPTED,
    STYLE_LOAD,
    STYLE_COUNTER,
    STYLE_HEAP,
    STYLE_VM,
    STYLE_HEAP_UNDER_VM,
    STYLE_FADED_FILL,
    STYLE_SYSTEM_FILL, /* two greys for system code, so that neighbours differ */
    STYLE_SYSTEM_FILL_2,
    STYLE_HUE,                          /* HUE_COUNT colours of ink */
    STYLE_FILL = STYLE_HUE + HUE_COUNT, /* and the same, behind text */
    STYLE_LIMIT = STYLE_FILL + HUE_COUNT,
};

/* Add to STYLE_HUE or STYLE_FILL. Red comes only by its tint, since it means trouble. */
int hue_for(enum tint tint, uint32_t identity);

enum style style_for_state(enum state state);

/* A grey fill, for what should not draw the eye. */
enum style style_for_routine(uint32_t identity);

/* For a bar that stands for a function. It goes by the name, so it is the same in every view. */
enum style style_for_function(const char *name, bool is_system);

bool style_is_filled(enum style style);

/* Whether a blank in this style cannot be seen, with any palette. */
bool style_is_only_ink(enum style style);

enum palette {
    PALETTE_NONE,
    PALETTE_8,
    PALETTE_256,
};

#define DEFAULT_COLOR (-1)

struct look {
    int16_t foreground, background;
    bool is_bold, is_dim, is_reversed;
};

struct look style_look(enum style style, enum palette palette);

#endif
