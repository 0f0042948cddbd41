/* Rows that set a figure before against the same after, for `diff` and `signposts --slowest`. */
#ifndef TUI_REPORTS_COMPARISON_H
#define TUI_REPORTS_COMPARISON_H

#include "core/query/compare/changes.h"
#include "tui/reports/report.h"

struct comparison {
    const char *kind; /* "total", "function" or "signpost" */
    const char *measure;
    const char *name, *image, *subsystem, *category; /* NULL where they do not apply */
    frame_id frame;                                  /* of a function that is there after */
    enum unit unit;
    struct difference difference;
    bool is_one_sided; /* a signpost that only one side has, of which no more can be said */
    bool fails;
};

struct comparison_list {
    struct comparison *items;
    size_t count, capacity;
};

/* Adds the whole, and each function twice: by self and by total. */
void comparisons_add_functions(struct comparison_list *list, const struct function_changes *changes,
                               enum unit unit);

/* Scripts get every row. A table has the whole, the signposts, and the functions that changed
 * beyond noise, under these two headings. */
void comparisons_print(struct report *report, const struct comparison_list *list,
                       const char *before, const char *after);

#endif
