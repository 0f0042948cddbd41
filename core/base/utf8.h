/* UTF-8, and the one place that decides which characters may reach a terminal. */
#ifndef CORE_BASE_UTF8_H
#define CORE_BASE_UTF8_H

#include "core/base/text.h"

#define UTF8_REPLACEMENT 0xFFFDU

/* Takes one character off a text that is not empty. A bad byte reads as UTF8_REPLACEMENT. */
uint32_t utf8_next(struct text *text);

void utf8_add(struct buffer *buffer, uint32_t code);

/* Whether the text is well formed and holds no NUL. */
bool utf8_is_clean(struct text text);

/* Adds the text with each NUL and each bad byte replaced. */
void utf8_add_clean(struct buffer *buffer, struct text text);

/* False for what a terminal would obey: C0, DEL, C1, line separators and bidi controls. */
bool utf8_is_printable(uint32_t code);

/* Adds the text with all that is not printable spelt out, as in `\n`, `\x1b` and `\u202e`. */
void utf8_add_printable(struct buffer *buffer, struct text text);

#endif
