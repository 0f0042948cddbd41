/* Categories and generations: sums of blocks, of buckets, or the statistics as they were saved. */
#include "core/query/memory/scan.h"
#include "core/query/suggestions.h"

#define NET_REMARK "Buckets tell only the total and the net change, to the nearest 20 ms"

struct category_table {
    struct memory_categories *result;
    struct interner names; /* numbered as the rows are, from 1 */
    struct map row_of_string;
};

static struct memory_category *row_named(struct category_table *table, struct text name,
                                         enum allocation_kind kind)
{
    if (!name.length)
        name = TEXT("(no category)");
    bool is_new;
    const uint32_t number = interner_add(&table->names, name, &is_new);
    if (is_new)
        ARRAY_PUSH(&table->result->rows, (struct memory_category){text_copy(name), kind});
    return &table->result->rows.items[number - 1];
}

static struct memory_category *row_of_string(struct category_table *table, struct trace *trace,
                                             string_id name, enum allocation_kind kind)
{
    const uint32_t number = map_get(&table->row_of_string, name);
    if (number)
        return &table->result->rows.items[number - 1];
    struct memory_category *row = row_named(table, text_of(trace_string(trace, name)), kind);
    map_put(&table->row_of_string, name, (uint32_t)(row - table->result->rows.items) + 1);
    return row;
}

static void add_figures(struct memory_figures *sum, const struct memory_figures *part)
{
    for (enum lifespan lifespan = 0; lifespan < LIFESPAN_LIMIT; lifespan++)
        memory_amount_add(&sum->of[lifespan], part->of[lifespan]);
}

static int64_t difference(int64_t a, int64_t b)
{
    return saturating_add(a, saturating_multiply(b, -1));
}

/* The row's columns from 2 on are persistent or net bytes and count, then total bytes and count. */
static void add_columns(struct memory_figures *sum, sqlite3_stmt *row, bool is_net)
{
    const struct memory_amount kept = {db_int(row, 2), db_int(row, 3)};
    const struct memory_amount all = {db_int(row, 4), db_int(row, 5)};
    memory_amount_add(&sum->of[LIFESPAN_ALL], all);
    memory_amount_add(&sum->of[LIFESPAN_PERSISTENT], kept);
    if (!is_net)
        memory_amount_add(&sum->of[LIFESPAN_TRANSIENT],
                          (struct memory_amount){difference(all.bytes, kept.bytes),
                                                 difference(all.count, kept.count)});
}

/* False if there are no statistics. */
static bool read_statistics(struct memory_scan *scan, struct category_table *table)
{
    struct db *db = &scan->trace->db;
    sqlite3_stmt *row = DB_ROWS(
        db, "SELECT category, CASE kind WHEN 'heap' THEN 0 WHEN 'vm' THEN 1 WHEN 'total' THEN 3"
            " ELSE 2 END, persistent_bytes, persistent_count, total_bytes, total_count"
            " FROM allocation_stats");
    bool has_rows = false;
    for (; db_step(db, row); has_rows = true) {
        const enum allocation_kind kind = memory_kind_at(row, 1);
        if (scan->category ? text_is(db_text(row, 0), scan->category)
                           : kind == ALLOCATION_TOTAL || allocation_is_in_sum(kind, scan->sum))
            add_columns(&row_named(table, db_text(row, 0), kind)->figures, row, false);
    }
    return has_rows;
}

static void read_buckets(struct memory_scan *scan, struct category_table *table)
{
    memory_scan_query_buckets(scan, "SELECT category, kind, net_bytes, net_count, total_bytes,"
                                    " total_count FROM ls_allocation_bucket WHERE" SCANNED_ROWS);
    while (memory_scan_step(scan)) {
        sqlite3_stmt *row = scan->row;
        add_columns(
            &row_of_string(table, scan->trace, db_id(row, 0), memory_kind_at(row, 1))->figures, row,
            true);
    }
}

static void read_blocks(struct memory_scan *scan, struct category_table *table)
{
    scan->lifespan = LIFESPAN_ALL;
    memory_scan_blocks(scan);
    for (struct allocation block; memory_scan_next_block(scan, &block);) {
        struct memory_figures *figures =
            &row_of_string(table, scan->trace, block.category, block.kind)->figures;
        const struct memory_amount amount = {block.size_bytes, 1};
        memory_amount_add(&figures->of[LIFESPAN_ALL], amount);
        memory_amount_add(&figures->of[memory_lifespan_of(scan, &block)], amount);
    }
}

/* A sum that the source states is taken as it is, since it may cover categories that it omits. */
static struct memory_category sum_row(const struct category_table *table, enum allocation_kind kind)
{
    const char *name = allocation_sum_name(kind);
    const uint32_t stated = interner_find(&table->names, text_of(name));
    struct memory_category sum = {xstrdup(name), ALLOCATION_TOTAL};
    if (stated)
        sum.figures = table->result->rows.items[stated - 1].figures;
    else
        ARRAY_EACH (const struct memory_category, row, &table->result->rows)
            if (allocation_is_in_sum(row->kind, kind))
                add_figures(&sum.figures, &row->figures);
    return sum;
}

static bool is_listed(const struct memory_category *row, enum lifespan lifespan, bool is_net)
{
    const struct memory_amount *of = row->figures.of;
    /* Under buckets, a category can shrink in a range where it created nothing. */
    const bool has_changed = is_net && of[LIFESPAN_PERSISTENT].count;
    return row->kind != ALLOCATION_TOTAL &&
           (of[lifespan].count || of[lifespan].bytes || has_changed);
}

static void arrange(const struct memory_scan *scan, const struct category_table *table,
                    enum lifespan lifespan)
{
    struct memory_categories *result = table->result;
    struct memory_categories arranged = {.is_net = result->is_net};
    if (!scan->category)
        ARRAY_PUSH(&arranged.rows, sum_row(table, scan->sum));
    for (enum allocation_kind part = 0; !scan->category && part < ALLOCATION_OTHER_VM; part++)
        if (part != scan->sum && allocation_is_in_sum(part, scan->sum))
            ARRAY_PUSH(&arranged.rows, sum_row(table, part));
    arranged.sum_count = arranged.rows.count;

    ARRAY_EACH (const struct memory_category, row, &result->rows) {
        if (is_listed(row, lifespan, result->is_net))
            ARRAY_PUSH(&arranged.rows, *row);
        else
            free(row->name);
    }
    ARRAY_CLEAR(&result->rows);
    *result = arranged;
}

static struct memory_answer read_best(struct memory_scan *scan, struct category_table *table)
{
    const bool wants_transient = scan->lifespan == LIFESPAN_TRANSIENT;
    if ((scan->is_whole_run || scan->level == LEVEL_STATISTICS) && read_statistics(scan, table))
        return memory_answered(scan, scan->is_whole_run
                                         ? NULL
                                         : "Saved statistics have no times: this is the whole run");
    if (memory_has_buckets(scan->level)) {
        if (wants_transient)
            return memory_cannot_tell(scan,
                                      "Buckets tell what was destroyed only for the whole run");
        table->result->is_net = true;
        read_buckets(scan, table);
        return memory_answered(scan, NET_REMARK);
    }
    if (!memory_has_blocks(scan->level))
        return memory_cannot_tell(scan, "This recording has no categories of memory");
    if (scan->level == LEVEL_LIST && wants_transient)
        return memory_cannot_tell(scan, LIST_REMARK);
    read_blocks(scan, table);
    return memory_answered(scan, scan->level == LEVEL_LIST ? LIST_REMARK : NULL);
}

struct memory_answer memory_categories(struct trace *trace, const struct memory_filter *filter,
                                       const struct progress *progress,
                                       struct memory_categories *result)
{
    memory_categories_clear(result);
    struct memory_scan scan = memory_scan_of(trace, filter, progress);
    struct category_table table = {.result = result};
    const struct memory_answer answer = read_best(&scan, &table);
    if (answer.status == MEMORY_ANSWERED)
        arrange(&scan, &table, filter->lifespan);
    else
        memory_categories_clear(result);
    interner_clear(&table.names);
    map_clear(&table.row_of_string);
    return answer;
}

void memory_categories_clear(struct memory_categories *result)
{
    ARRAY_EACH (struct memory_category, row, &result->rows)
        free(row->name);
    ARRAY_CLEAR(&result->rows);
    *result = (struct memory_categories){0};
}

/* False if the run has none at all. */
static bool list_generations(struct trace *trace, struct range range,
                             struct memory_generations *result)
{
    sqlite3_stmt *row =
        DB_ROWS(&trace->db, "SELECT name, start_ns, end_ns FROM generations ORDER BY 2, 3");
    bool has_rows = false;
    for (; db_step(&trace->db, row); has_rows = true) {
        const struct range span = {CLAMP(db_int(row, 1), 0, TIME_LIMIT_NS),
                                   CLAMP(db_int(row, 2), 1, TIME_LIMIT_NS)};
        if (span.start_ns < range.end_ns && span.end_ns > range.start_ns)
            ARRAY_PUSH(&result->rows, (struct memory_generation){text_copy(db_text(row, 0)), span});
    }
    return has_rows;
}

struct memory_answer memory_generations(struct trace *trace, const struct memory_filter *filter,
                                        const struct progress *progress,
                                        struct memory_generations *result)
{
    memory_generations_clear(result);
    const struct memory_scan scan = memory_scan_of(trace, filter, progress);
    struct memory_answer answer = memory_answered(&scan, NULL);
    if (!list_generations(trace, filter->range, result))
        answer = memory_cannot_tell(&scan, "No generation was marked in this run");
    else if (scan.level != LEVEL_EVENTS && !memory_has_buckets(scan.level))
        answer = memory_cannot_tell(&scan, "Growth needs events or buckets, and neither was saved");

    struct memory_filter each = *filter;
    struct memory_categories categories = {0};
    each.lifespan = LIFESPAN_ALL;
    for (size_t i = 0; i < result->rows.count && answer.status == MEMORY_ANSWERED; i++) {
        each.generation = result->rows.items[i].range;
        answer = memory_categories(trace, &each, progress, &categories);
        result->is_net = categories.is_net;
        if (categories.rows.count)
            result->rows.items[i].figures = categories.rows.items[0].figures;
    }
    memory_categories_clear(&categories);
    if (answer.status != MEMORY_ANSWERED)
        memory_generations_clear(result);
    return answer;
}

void memory_generations_clear(struct memory_generations *result)
{
    ARRAY_EACH (struct memory_generation, row, &result->rows)
        free(row->name);
    ARRAY_CLEAR(&result->rows);
    result->is_net = false;
}

bool memory_find_category(struct trace *trace, const char *name, const struct progress *progress,
                          struct error *error)
{
    static const enum memory_scope scopes[] = {MEMORY_HEAP_AND_VM, MEMORY_VM_REGIONS};
    struct suggestions suggestions = {name};
    struct memory_categories categories = {0};
    bool is_found = false;
    for (size_t i = 0; i < COUNT_OF(scopes) && !is_found; i++) {
        memory_categories(trace, &(struct memory_filter){ALL_TIME, scopes[i]}, progress,
                          &categories);
        ARRAY_EACH (const struct memory_category, row, &categories.rows) {
            is_found |= strcmp(row->name, name) == 0;
            suggestions_add(&suggestions, row->name);
        }
    }
    memory_categories_clear(&categories);
    return suggestions_finish(&suggestions, is_found, "category", error);
}

bool memory_find_generation(struct trace *trace, const char *name, struct range *range,
                            struct error *error)
{
    struct suggestions suggestions = {name};
    bool is_found = false;
    sqlite3_stmt *row = DB_ROWS(&trace->db, "SELECT name, start_ns, end_ns FROM generations");
    while (!is_found && db_step(&trace->db, row)) {
        char *candidate = text_copy(db_text(row, 0));
        is_found = strcmp(candidate, name) == 0;
        *range = (struct range){CLAMP(db_int(row, 1), 0, TIME_LIMIT_NS),
                                CLAMP(db_int(row, 2), 1, TIME_LIMIT_NS)};
        suggestions_add(&suggestions, candidate);
        free(candidate);
    }
    return suggestions_finish(&suggestions, is_found, "generation", error);
}
