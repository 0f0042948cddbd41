/* The line at the bottom where searches, filters and commands are typed. */
#ifndef TUI_APP_PROMPT_H
#define TUI_APP_PROMPT_H

#include "core/base/alloc.h"
#include "core/base/units.h"
#include "tui/app/view.h"

/* Each is the character that the prompt shows. */
enum prompt_kind {
    PROMPT_NONE = 0,
    PROMPT_SEARCH = '/',
    PROMPT_FILTER = '&',
    PROMPT_COMMAND = ':',
    PROMPT_NAME = 'm', /* of a bookmark; it shows a caption instead */
};

struct prompt {
    enum prompt_kind kind;
    struct label caption;
    struct buffer before, after; /* the text on each side of the caret */
    ARRAY(char *) history;       /* each begins with its prompt's character */
    size_t stored;               /* position in the history; its length when none is */
};

void prompt_open(struct app *app, enum prompt_kind kind);
void prompt_handle(struct app *app, const struct user_input *input);
void prompt_draw(const struct prompt *prompt, struct area row);
void prompt_clear(struct prompt *prompt);

#endif
