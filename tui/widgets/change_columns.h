/* Old, new and change, for any list. Signs and marks tell slower from faster without colour. */
#ifndef TUI_WIDGETS_CHANGE_COLUMNS_H
#define TUI_WIDGETS_CHANGE_COLUMNS_H

#include "core/query/compare/changes.h"
#include "tui/cli/row.h"

/* How the differences of one list are shown. */
struct change_scale {
    enum unit unit;
    bool is_short;                     /* see format_short_weight() */
    int64_t largest;                   /* the change that fills a bar */
    const char *old_title, *new_title; /* or NULL, for "Old" and "New" */
};

/* Makes the bars long enough for it. */
void change_scale_include(struct change_scale *scale, struct difference difference);

enum style change_style(struct difference difference);

/* "▲" if it is slower, "▼" if faster, "?" if that cannot be told, and otherwise a blank. */
const char *change_mark(struct difference difference);

/* "+31.4 ms". */
struct label format_change(const struct change_scale *scale, struct difference difference);

/* The same with its mark, and empty if neither side has any weight. */
struct label format_marked_change(const struct change_scale *scale, struct difference difference);

/* "+12.5%", "×14", "new" or "gone". */
struct label format_growth(struct difference difference);

/* Adds "120 ms → 150 ms, +30.0 ms (+25.0%): slower", and if asked, the noise that it is beyond. */
void describe_change(struct buffer *out, const struct change_scale *scale,
                     struct difference difference, bool tells_noise);

/* One column, which sorts by the size of the change. */
void add_change_column(struct row *row, const struct change_scale *scale,
                       struct difference difference, struct column column);

/* Old, new and change, and where there is room the growth and a bar. */
void add_change_columns(struct row *row, const struct change_scale *scale,
                        struct difference difference);

#define CHANGE_LEGEND                                                                        \
    "▲ ▼", "In a comparison: slower or faster, beyond the noise; a dim change is within it", \
        "+5 ms ?", "A change whose noise cannot be judged"

#endif
