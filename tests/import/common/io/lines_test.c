#include "core/base/arith.h"
#include "core/store/trace.h"
#include "import/common/io/lines.h"
#include "tests/support/testing.h"

/* Gives its text a few bytes at a time, as a slow pipe does. */
struct trickle {
    struct source base;
    struct text rest;
    size_t step_bytes;
};

static size_t read_trickle(struct source *source, char *into, size_t most)
{
    struct trickle *trickle = (struct trickle *)source;
    const size_t count = MIN(MIN(most, trickle->step_bytes), trickle->rest.length);
    memcpy(into, trickle->rest.data, count);
    trickle->rest = text_skip(trickle->rest, count);
    return count;
}

static void list_line(struct buffer *list, int64_t number, struct text line)
{
    buffer_printf(list, "%d:%.*s|", (int)number, (int)MIN(line.length, 20), line.data);
}

/* A source of known size is read ahead. */
static void assert_lines(struct writer *writer, struct text text, size_t step_bytes,
                         const char *expected, bool is_unended)
{
    static const struct source_type type = {read_trickle, NULL};
    struct trickle trickle = {
        {&type, .size_bytes = step_bytes % 4 == 3 ? text.length : 0}, text, step_bytes};
    struct lines lines = {.source = &trickle.base, .writer = writer, .stage = "Reading"};
    lines_read_ahead(&lines);
    struct buffer list = {0};
    struct text line;
    while (lines_next(&lines, &line)) {
        list_line(&list, lines.number, line);
        assert_int_equal(lines.last_byte, last_byte_of(line));
    }
    assert_int_equal(lines.is_unended, is_unended);
    assert_false(lines_next(&lines, &line));
    assert_true(lines_finish(&lines, &(struct error){0}));
    assert_string_equal(buffer_string(&list), expected);
    buffer_clear(&list);
}

TEST(endings_may_be_mixed)
{
    struct writer *writer = begin_database("mixed.db");
    const struct text text = TEXT("one\rtwo\r\n\nthree\n\rfour");
    for (size_t step = 1; step <= text.length; step++)
        assert_lines(writer, text, step, "1:one|2:two|3:|4:three|5:|6:four|", true);
    writer_free(writer);
}

TEST(every_short_text_reads_as_in_memory_however_it_is_split)
{
    struct writer *writer = begin_database("short.db");
    /* The digits of `code` in bijective base 3 spell every text of up to 7 bytes. */
    for (int code = 0; code < 3280; code++) {
        char bytes[8];
        struct text text = {bytes, 0}, line;
        for (int rest = code; rest; rest = (rest - 1) / 3)
            bytes[text.length++] = "x\r\n"[(rest - 1) % 3];
        struct buffer expected = {0};
        int64_t number = 0;
        for (struct text rest = text; lines_take(&rest, &line);)
            list_line(&expected, ++number, line);
        for (size_t step = 1; step <= 7; step++)
            assert_lines(writer, text, step, buffer_string(&expected), text_ends_with(text, "x"));
        buffer_clear(&expected);
    }
    writer_free(writer);
}

static void add_run(struct buffer *text, size_t length, const char *after)
{
    memset(buffer_reserve(text, length), 'x', length);
    buffer_advance(text, length);
    buffer_add_string(text, after);
}

TEST(lines_over_the_limit_are_counted_and_left_out)
{
    struct writer *writer = begin_database("long.db");
    struct buffer text = {0};
    add_run(&text, MAX_LINE_BYTES, "\r\n");
    add_run(&text, MAX_LINE_BYTES + 1, "\r\nshort\n");
    add_run(&text, MAX_LINE_BYTES + 500000, "");
    assert_lines(writer, buffer_text(&text), SIZE_MAX - 1, "1:xxxxxxxxxxxxxxxxxxxx|3:short|",
                 false);
    assert_lines(writer, buffer_text(&text), 4099, "1:xxxxxxxxxxxxxxxxxxxx|3:short|", false);
    buffer_clear(&text);
    trace_close(finish_database(writer, "long.db"));
    assert_string_equal(SQL("SELECT name, count, detail LIKE '%line 2' FROM warnings", "long.db"),
                        "line-too-long|4|1");
}

TEST(tabbed_lines_keep_their_ids_when_no_more_can_be_given)
{
    enum {
        DISTINCT_COUNT = 310000
    };
    struct buffer text = {0};
    for (int i = 0; i < 2 * DISTINCT_COUNT; i++)
        buffer_printf(&text, "\t%d\n", i % DISTINCT_COUNT);
    write_file("frames.txt", buffer_text(&text));
    struct error error = {0};
    struct lines lines = {source_open("frames.txt", &error), begin_database("ids.db"), "Reading"};
    lines_read_ahead(&lines);
    int64_t wrong_count = 0;
    for (struct text line, wanted, rest = buffer_text(&text); lines_next(&lines, &line);) {
        const int64_t first_number = (lines.number - 1) % DISTINCT_COUNT + 1;
        wrong_count += !lines_take(&rest, &wanted) || !text_equal(line, wanted) ||
                       lines.text_id != (first_number <= 300000 ? first_number : 0);
    }
    assert_int_equal(lines.number, 2 * DISTINCT_COUNT);
    assert_int_equal(wrong_count, 0);
    assert_true(lines_finish(&lines, &(struct error){0}));
    source_close(lines.source);
    writer_free(lines.writer);
    buffer_clear(&text);
}

RUN_TESTS(cmocka_unit_test(tabbed_lines_keep_their_ids_when_no_more_can_be_given),
          cmocka_unit_test(endings_may_be_mixed),
          cmocka_unit_test(every_short_text_reads_as_in_memory_however_it_is_split),
          cmocka_unit_test(lines_over_the_limit_are_counted_and_left_out))
