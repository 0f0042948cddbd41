#include "core/write/custom.h"

#include "core/write/internal.h"

#include <strings.h>

static void add_quoted(struct buffer *sql, struct text text, char quote)
{
    buffer_add_char(sql, quote);
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == quote)
            buffer_add_char(sql, quote);
        buffer_add_char(sql, text.data[i]);
    }
    buffer_add_char(sql, quote);
}

static void add_identifier(struct buffer *sql, const char *before, const char *name)
{
    buffer_add_string(sql, before);
    add_quoted(sql, text_of(name), '"');
}

/* A table would also hide one of SQLite's table-valued functions, which our own views call. */
static bool claim_name(struct writer *writer, const char *name, struct error *error)
{
    static const char *const reserved[] = {"ls_", "sqlite_", "pragma_", "json_"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (strncasecmp(name, reserved[i], strlen(reserved[i])) == 0)
            return FAIL(error, "names that begin with %s are reserved", reserved[i]);

    bulk_sync(writer->bulk);
    sqlite3_stmt *row =
        DB_QUERY(&writer->db, "SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE",
                 string_value(name));
    const bool is_taken = db_step(&writer->db, row);
    sqlite3_reset(row);
    return !is_taken || FAIL(error, "there is already a table named %s", name);
}

struct bulk_table *writer_add_table(struct writer *writer, const char *name,
                                    const char *const *columns, size_t count, struct error *error)
{
    if (!claim_name(writer, name, error))
        return NULL;
    struct buffer target = {0};
    add_identifier(&target, "", name);
    for (size_t i = 0; i < count; i++)
        add_identifier(&target, i ? ", " : " (", columns[i]);
    buffer_add_char(&target, ')');

    char *create = string_printf("CREATE TABLE %s", target.data);
    db_script(&writer->db, create);
    struct bulk_table *table = bulk_table(writer->bulk, target.data);
    free(create);
    buffer_clear(&target);
    return table;
}

void writer_add_row(struct bulk_table *table, const struct value *values, size_t count)
{
    bulk_add(table, values, count);
}

static void add_columns(struct buffer *sql, const struct custom_view *view)
{
    static const char *const functions[] = {
        [SUMMARY_NONE] = "(",   [SUMMARY_GROUP] = "(",  [SUMMARY_SUM] = "sum(",
        [SUMMARY_MIN] = "min(", [SUMMARY_MAX] = "max(", [SUMMARY_AVERAGE] = "avg(",
    };
    for (size_t i = 0; i < view->column_count; i++) {
        const struct view_column *column = &view->columns[i];
        buffer_add_string(sql, i ? ", " : " AS SELECT ");
        if (column->summary == SUMMARY_COUNT)
            buffer_add_string(sql, "count(*");
        else
            add_identifier(sql, functions[column->summary], column->column);
        add_identifier(sql, ") AS ", column->title);
    }
}

static void add_filters(struct buffer *sql, const struct custom_view *view)
{
    for (size_t i = 0; i < view->filter_count; i++) {
        const struct view_filter *filter = &view->filters[i];
        if (i && strcmp(filter->column, filter[-1].column) == 0) {
            buffer_add_string(sql, ", ");
        } else {
            add_identifier(sql, i ? ") AND " : " WHERE ", filter->column);
            buffer_add_string(sql, " IN (");
        }
        if (filter->value.type == VALUE_INTEGER)
            buffer_add_int(sql, filter->value.integer);
        else if (filter->value.type == VALUE_REAL)
            buffer_add_real(sql, filter->value.real);
        else
            add_quoted(sql, filter->value.text, '\'');
    }
    if (view->filter_count)
        buffer_add_char(sql, ')');
}

/* By position, since a title may be another column's name. */
static void add_groups(struct buffer *sql, const struct custom_view *view, const char *clause)
{
    for (size_t i = 0; i < view->column_count; i++) {
        if (view->columns[i].summary == SUMMARY_GROUP) {
            buffer_printf(sql, "%s%zu", clause, i + 1);
            clause = ", ";
        }
    }
}

bool writer_add_view(struct writer *writer, const struct custom_view *view, struct error *error)
{
    if (!claim_name(writer, view->name, error))
        return false;
    struct buffer sql = {0};
    add_identifier(&sql, "CREATE VIEW ", view->name);
    add_columns(&sql, view);
    add_identifier(&sql, " FROM ", view->table);
    add_filters(&sql, view);
    add_groups(&sql, view, " GROUP BY ");
    if (view->order)
        add_identifier(&sql, " ORDER BY ", view->order);
    else
        add_groups(&sql, view, " ORDER BY ");
    db_script(&writer->db, sql.data);
    buffer_clear(&sql);
    return true;
}

void writer_set_notation(struct writer *writer, string_id kind, const char *field,
                         enum notation notation)
{
    BULK_ADD(bulk_replacing_table(writer->bulk, "ls_field"), id_value(kind), string_value(field),
             int_value(notation));
}
