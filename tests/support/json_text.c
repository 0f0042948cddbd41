#include "tests/support/json_text.h"

#include <sqlite3.h>

#include <inttypes.h>

const char *json_file_named(const char *path, const char *text)
{
    char *json = xstrdup(text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    write_file(path, text_of(json));
    free(json);
    return path;
}

const char *json_file(const char *text)
{
    static struct label path;
    path = label_printf("%" PRIx64 ".json", hash_text(text_of(text)));
    return json_file_named(path.text, text);
}

bool sqlite_accepts_json(struct text text)
{
    sqlite3 *db;
    sqlite3_stmt *query;
    assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, "SELECT json_valid(?)", -1, &query, NULL), SQLITE_OK);
    sqlite3_bind_text(query, 1, text.data, (int)text.length, SQLITE_STATIC);
    const bool is_valid = sqlite3_step(query) == SQLITE_ROW && sqlite3_column_int(query, 0);
    sqlite3_finalize(query);
    sqlite3_close(db);
    return is_valid;
}
