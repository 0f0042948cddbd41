/* A database saved by any release opens, whole, in this one. Each file in formats/ is the demo as
 * the first release of that version saved it, and is never made again. */
#include "core/store/format.h"
#include "import/common/io/source.h"
#include "tests/support/testing.h"

static void unpack(int version, const char *path)
{
    char *packed = string_printf("%s/tests/core/store/formats/version-%d.db.gz",
                                 getenv("SOURCE_DIR"), version);
    struct error error = {0};
    struct buffer bytes = {0};
    struct source *source = source_open(packed, &error);
    assert_non_null(source);
    source = source_inflate(source);
    assert_true(source_read_all(source, &bytes, MAX_WHOLE_FILE_BYTES, &error));
    write_file(path, buffer_text(&bytes));
    source_close(source);
    buffer_clear(&bytes);
    free(packed);
}

TEST(the_current_version_has_its_sample)
{
    unpack(FORMAT_VERSION, "current.db");
    assert_int_equal(RUN("info", "current.db").status, 0);
}

/* A change to the tables without a new version would show here. */
TEST(the_current_version_has_the_tables_that_are_written_today)
{
    static const char tables[] =
        "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c"
        " WHERE m.name <> 'dyld_images' ORDER BY 1, c.cid";
    unpack(FORMAT_VERSION, "current.db");
    assert_int_equal(RUN("demo", "-o", "today.db").status, 0);
    char *released = xstrdup(SQL(tables, "current.db"));
    assert_contains(released, "ls_chunk|marks");
    assert_string_equal(SQL(tables, "today.db"), released);
    free(released);
}

TEST(version_1_keeps_its_rows_and_its_index)
{
    unpack(1, "1.db");
    assert_string_equal(
        SQL("SELECT count(*), sum(weight), (SELECT count(*) FROM samples JOIN stack_frames USING "
            "(stack_id)),"
            " (SELECT count(*) FROM intervals), (SELECT sum(duration_ns) FROM signposts), (SELECT "
            "count(*) FROM logs),"
            " (SELECT count(*) FROM counters), (SELECT sum(size) FROM allocations) FROM samples",
            "1.db"),
        "5189|5189000000|29714|1841|7318026400|13|662|321917248");
    const char *screen = RUN("render", "--size=160x50", "--keys=:goto 3.7<Enter>", "1.db").out;
    assert_contains(screen, "in psynch_mutexwait, woken by resizer");
    assert_contains(screen, "[processImage");
    assert_contains(RUN("top", "--format=tsv", "1.db").out,
                    "GridView.draw(_:)\tPhotoLab\t930000000\t");
    assert_contains(RUN("threads", "--format=tsv", "1.db").out,
                    "decoder\t4098\tPhotoLab\t501\texact\tns\t1811628000\t");
    assert_contains(RUN("memory", "--format=tsv", "1.db").out, "\ttotal\t63966976\t38\t");
}

RUN_TESTS(cmocka_unit_test(the_current_version_has_its_sample),
          cmocka_unit_test(the_current_version_has_the_tables_that_are_written_today),
          cmocka_unit_test(version_1_keeps_its_rows_and_its_index))
