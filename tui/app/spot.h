/* A place and the timeline's settings in words, as --at and :at take them:
 *
 *     view=tree,range=1.2s..1.25s,size=120x40,cursor=1.21s,lane=14,letters
 *
 * One list of calls both writes and reads them, so the two cannot drift apart. Each call is given a
 * value, and returns the value to go on with:
 *
 *     place->lane = spot_number(spot, "lane", place->lane);
 *
 * What is zero is not written, and reads as zero. The words may come from anyone, and may be meant
 * for another trace. */
#ifndef TUI_APP_SPOT_H
#define TUI_APP_SPOT_H

#include "core/base/text.h"
#include "core/model/model.h"

struct app;

struct spot {
    struct app *app;
    bool is_reading;
    struct buffer words; /* written so far, or not read yet */
    struct buffer value; /* scratch */
    struct error error;
};

/* The key for how many steps Esc can take back, which only a trail writes. */
#define SPOT_STEPS "steps"

bool spot_flag(struct spot *spot, const char *key, bool value);
uint32_t spot_number(struct spot *spot, const char *key, uint32_t value);
void spot_text(struct spot *spot, const char *key, struct buffer *value);

/* For a time that may not be there. Both return whether it is; if not, it stays as it was. */
bool spot_time(struct spot *spot, const char *key, bool is_there, int64_t *time_ns);
bool spot_range(struct spot *spot, const char *key, bool is_there, struct range *range);

void spot_refuse(struct spot *spot, const char *key, const struct buffer *value);

/* In spot_baseline.c. It may load a recording. */
void spot_baseline(struct spot *spot);

/* The words for where the app is. The caller clears them. */
struct buffer spot_of(struct app *app);

/* Goes there, as far as the words make sense. */
bool spot_go(struct app *app, struct text words, struct error *error);

/* ---- Single words ---- */

/* With no text, only the key is added. */
void spot_add_word(struct buffer *words, const char *key, struct text value);

/* Takes a word out, and adds its value. Returns whether it was there. */
bool spot_take_word(struct buffer *words, const char *key, struct buffer *value);

#endif
