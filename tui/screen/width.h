/* How many columns text takes, whatever the locale that the program was started in. */
#ifndef TUI_SCREEN_WIDTH_H
#define TUI_SCREEN_WIDTH_H

#include "core/base/text.h"

/* 0, 1 or 2, or -1 for a character that the C library does not know. */
int code_width(uint32_t code);

/* Of text that is already printable. */
int text_width(struct text text);

#endif
