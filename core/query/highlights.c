#include "core/query/highlights.h"

bool highlights_has_allocations(struct trace *trace)
{
    return db_step(&trace->db, DB_ROWS(&trace->db, "SELECT 1 FROM allocation_stats"
                                                   " UNION ALL SELECT 1 FROM ls_allocation"));
}

struct text highlights_property(struct trace *trace, const char *name)
{
    sqlite3_stmt *row =
        DB_QUERY(&trace->db, "SELECT value FROM properties WHERE name = ?", string_value(name));
    return db_step(&trace->db, row) ? db_text(row, 0) : NO_TEXT;
}
