/* Enough of what C, C++, Objective-C, Swift and Rust share to tint their source. */
#ifndef TUI_VIEWS_SOURCE_SYNTAX_H
#define TUI_VIEWS_SOURCE_SYNTAX_H

#include "tui/screen/style.h"

struct code_token {
    struct text text;
    enum style style;
};

/* Takes a token off a line that is not empty. `is_in_comment` carries over from line to line. */
struct code_token syntax_next(struct text *line, bool *is_in_comment);

#endif
