/* Tables that we write page by page, against the same rows that SQLite inserts. */
#include "core/write/bulk.h"
#include "tests/support/testing.h"

#include <unistd.h>

#define LONGEST_TEXT 50000

struct twins {
    struct db db;
    struct bulk *bulk;
    struct bulk_table *paged, *inserted;
};

/* Small pages make deep trees of few rows. */
static void begin(struct twins *twins, int page_bytes, int reserved_bytes)
{
    sqlite3 *handle;
    write_file("twins.db", TEXT(""));
    assert_int_equal(sqlite3_open("twins.db", &handle), SQLITE_OK);
    sqlite3_exec(handle, label_printf("PRAGMA page_size = %d", page_bytes).text, NULL, NULL, NULL);
    sqlite3_file_control(handle, "main", SQLITE_FCNTL_RESERVE_BYTES, &reserved_bytes);
    assert_int_equal(sqlite3_exec(handle,
                                  "CREATE TABLE paged (id INTEGER PRIMARY KEY, a, b, c);"
                                  "CREATE TABLE inserted (id INTEGER PRIMARY KEY, a, b, c)",
                                  NULL, NULL, NULL),
                     SQLITE_OK);
    sqlite3_close(handle);
    assert_true(db_open(&twins->db, "twins.db", DB_WRITE));
    twins->bulk = bulk_new(&twins->db);
    twins->paged = bulk_large_table(twins->bulk, "paged");
    twins->inserted = bulk_table(twins->bulk, "inserted");
}

static void add(struct twins *twins, struct value a, struct value b, struct value c)
{
    assert_int_equal(BULK_ADD(twins->paged, NEXT_ID, a, b, c),
                     BULK_ADD(twins->inserted, NEXT_ID, a, b, c));
}

static void check_and_end(struct twins *twins, int64_t row_count)
{
    struct db *db = &twins->db;
    bulk_seal(twins->bulk);
    bulk_sync(twins->bulk);
    assert_int_equal(db_number(db, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
    assert_int_equal(db_number(db, "SELECT count(*) FROM paged"), row_count);
    assert_int_equal(db_number(db, "SELECT count(*) FROM inserted i CROSS JOIN paged p USING (id)"
                                   " WHERE p.a IS i.a AND p.b IS i.b AND p.c IS i.c"
                                   " AND typeof(p.a) = typeof(i.a)"),
                     row_count);
    assert_string_equal(db->error.message, "");
    bulk_free(twins->bulk);
    db_close(db);
}

static struct text text_of_length(int64_t length)
{
    static char letters[LONGEST_TEXT];
    if (!letters[0])
        for (size_t i = 0; i < sizeof letters; i++)
            letters[i] = (char)('a' + i % 23);
    return (struct text){letters, (size_t)length};
}

static struct value random_value(struct rng *rng)
{
    const int64_t edge = (INT64_C(1) << rng_below(rng, 63)) - rng_below(rng, 2);
    const struct text text = text_of_length(rng_below(rng, rng_below(rng, 100) ? 80 : 3000));
    const struct value choices[] = {NULL_VALUE,       int_value(edge),
                                    int_value(~edge), int_value(edge % 2 ? INT64_MAX : INT64_MIN),
                                    text_value(text), real_value((double)edge / -3),
                                    blob_value(text)};
    return choices[rng_below(rng, COUNT_OF(choices))];
}

TEST(any_number_of_rows_makes_a_sound_tree)
{
    struct rng rng = {1};
    for (int64_t count = 0; count < 40000; count += 1 + count / 2) {
        struct twins twins;
        begin(&twins, 512 << count % 3, count % 2 ? 12 : 0);
        for (int64_t i = 0; i < count; i++) {
            add(&twins, random_value(&rng), random_value(&rng), random_value(&rng));
            if (!rng_below(&rng, 500))
                bulk_sync(twins.bulk); /* so that SQLite's pages come between ours */
        }
        check_and_end(&twins, count);
    }
}

TEST(text_of_every_length_overflows_where_sqlite_expects)
{
    struct twins twins;
    begin(&twins, 512, 12);
    for (int64_t length = 0; length < 1600; length++)
        add(&twins, text_value(text_of_length(length)), NULL_VALUE, int_value(length));
    add(&twins, text_value(text_of_length(LONGEST_TEXT)), NULL_VALUE, NULL_VALUE);
    check_and_end(&twins, 1601);
}

TEST(rows_after_the_seal_follow_the_others)
{
    struct twins twins;
    begin(&twins, 512, 0);
    for (int64_t i = 0; i < 2000; i++) {
        if (i == 700)
            bulk_seal(twins.bulk);
        add(&twins, int_value(i), NULL_VALUE, int_value(-i));
    }
    check_and_end(&twins, 2000);
}

/* The file is made to seem a gigabyte long, by a hole that no table uses. */
TEST(the_page_that_sqlite_locks_is_left_out)
{
    enum {
        PAGE_BYTES = 4096,
        LOCK_PAGE = (1 << 30) / PAGE_BYTES + 1
    };
    struct twins twins;
    begin(&twins, PAGE_BYTES, 0);
    db_commit(&twins.db);
    sqlite3_file *file;
    sqlite3_file_control(twins.db.handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    const uint8_t page_count[] = {0, (LOCK_PAGE - 5) >> 16, (uint8_t)((LOCK_PAGE - 5) >> 8),
                                  (uint8_t)(LOCK_PAGE - 5)};
    assert_int_equal(file->pMethods->xWrite(file, page_count, 4, 28), SQLITE_OK);
    assert_int_equal(truncate("twins.db", (off_t)(LOCK_PAGE - 5) * PAGE_BYTES), 0);
    db_script(&twins.db, "BEGIN");
    for (int i = 0; i < 20; i++)
        BULK_ADD(twins.paged, NEXT_ID, text_value(text_of_length(3000)), NULL_VALUE, NULL_VALUE);
    bulk_seal(twins.bulk);
    bulk_sync(twins.bulk);
    assert_int_equal(db_number(&twins.db, "SELECT sum(length(a)) FROM paged"), 20 * 3000);
    assert_int_equal(db_number(&twins.db, "PRAGMA page_count"), LOCK_PAGE - 5 + 20 + 1);
    bulk_free(twins.bulk);
    db_close(&twins.db);
}

RUN_TESTS(cmocka_unit_test(any_number_of_rows_makes_a_sound_tree),
          cmocka_unit_test(text_of_every_length_overflows_where_sqlite_expects),
          cmocka_unit_test(rows_after_the_seal_follow_the_others),
          cmocka_unit_test(the_page_that_sqlite_locks_is_left_out))
