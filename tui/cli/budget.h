/* --fail-if: conditions such as 'name = decode and p95_ns > 16ms', tried on the rows of a report as
 * scripts get them. A budget is broken if any row meets any of its conditions. */
#ifndef TUI_CLI_BUDGET_H
#define TUI_CLI_BUDGET_H

#include "core/load/load.h"
#include "tui/cli/row.h"

/* A zeroed one has no conditions. */
struct budget {
    ARRAY(struct condition) conditions;
    struct error mistake; /* a field that the rows lack, or a value that does not suit its field */
};

/* It borrows the texts. */
bool budget_read(struct budget *budget, struct path_list texts, struct error *error);
void budget_clear(struct budget *budget);

/* The rows are FOR_SCRIPTS. The first needs only their columns, so a blank one will do. */
void budget_check_fields(struct budget *budget, const struct row *row);
void budget_try(struct budget *budget, const struct row *row);

/* After the last row. False if it has a mistake. */
bool budget_is_sound(struct budget *budget);

/* A misspelt name keeps any budget. But so does a function that is gone, so it is no mistake. */
void budget_warn_of_absent_names(const struct budget *budget, FILE *err);

/* If so, the error says by which rows. */
bool budget_is_broken(const struct budget *budget, struct error *error);

#endif
