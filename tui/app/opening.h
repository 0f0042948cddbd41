/* The options that open the screen at a place, and the command that opens the present one.
 *
 * Each of those options stands for some keys, so an option and its key cannot come to differ. */
#ifndef TUI_APP_OPENING_H
#define TUI_APP_OPENING_H

#include "tui/app/app.h"

/* Those that name something, which must be there when they are looked for. */
#define PLACE_OPTIONS                                                                         \
    OPTION_RANGE, OPTION_SIGNPOST, OPTION_DURING, OPTION_THREAD, OPTION_PROCESS, OPTION_KIND, \
        OPTION_CHARGE, OPTION_PRUNE, OPTION_FOCUS, OPTION_AT

#define OPENING_OPTIONS                                                                           \
    PLACE_OPTIONS, OPTION_VIEW, OPTION_BY_COUNT, OPTION_INVERT, OPTION_TOP_FUNCTIONS,             \
        OPTION_BY_THREAD, OPTION_ALL_STATES, OPTION_BY_STATE, OPTION_HIDE_SYSTEM, OPTION_FLATTEN, \
        OPTION_FOLD_RECURSION, OPTION_BY_IMAGE, OPTION_HEAVIEST, OPTION_KEYS

/* Before anything is loaded. */
bool opening_check(const struct arguments *arguments, struct error *error);

/* Goes where the app's arguments say. The app must know its size. */
bool opening_go(struct app *app, struct error *error);

/* Adds the command, quoted for sh. With `works_anywhere` its paths are absolute, and otherwise as
 * they were typed. Returns false, and adds nothing, for a stream that is in no file. */
bool opening_write_command(struct app *app, const struct route *route, bool works_anywhere,
                           struct buffer *out);

#endif
