/* Containers, cuts, order, and that the pieces of the input do not matter. */
#include "core/base/arith.h"
#include "import/kdebug/decoder.h"
#include "import/kdebug/sorter.h"
#include "tests/support/capture.h"

#define READ 0x040C000C
#define OPEN 0x040C0014
#define PATH 0x03010090
#define CALLS "SELECT start_ns, duration_ns, name, detail, pid, tid FROM intervals ORDER BY 1"

static void save_as(const struct capture *capture, enum capture_format format, const char *path)
{
    struct buffer bytes = {0};
    capture_encode(capture, format, &bytes);
    write_file(path, buffer_text(&bytes));
    buffer_clear(&bytes);
}

static void add_two_calls(struct capture *capture)
{
    capture_add_thread(capture, 7, 42, "app");
    capture_at(capture, 3000, 7, 1);
    EMIT(capture, OPEN | FUNCTION_START, 16);
    capture_emit_text(capture, PATH, (const uint64_t[]){9}, 1, "/a/path/that/needs/a/few/records");
    capture->tick = 3030;
    EMIT(capture, OPEN | FUNCTION_END, 0, 3, 0, 42);
    capture->tick = 3060;
    EMIT(capture, READ | FUNCTION_START, 3);
    capture->tick = 3090;
    EMIT(capture, READ | FUNCTION_END, 9, 0, 0, 42);
}

TEST(every_container_and_word_size_gives_the_same_rows)
{
    for (int variant = 0; variant < 2 * CAPTURE_FORMAT_COUNT; variant++) {
        const enum capture_format format = (enum capture_format)(variant / 2);
        struct capture capture = {.is_32_bit = variant % 2};
        const struct label path = label_printf("variant-%d", variant);
        add_two_calls(&capture);
        save_as(&capture, format, path.text);
        capture_clear(&capture);
        assert_string_equal(
            SQL(CALLS, path.text),
            "0|30|open|/a/path/that/needs/a/few/records (0x10, 0x0, 0x0, 0x0) = 3|42|7\n"
            "60|30|read|(0x3, 0x0, 0x0, 0x0) failed: EBADF|42|7");
        assert_string_equal(SQL("SELECT name FROM warnings WHERE severity <> 'note'", path.text),
                            format <= CAPTURE_V1 ? "kdebug-timebase-assumed" : "");
        if (format != CAPTURE_NDJSON)
            assert_string_equal(SQL("SELECT process FROM threads", path.text), "app");
        if (format != CAPTURE_NDJSON && format != CAPTURE_V0)
            assert_string_equal(SQL("SELECT start_unix_ns, duration_ns FROM runs", path.text),
                                "1700000000000000000|90");
    }
}

TEST(the_time_base_is_stated_guessed_or_given)
{
    const char *query = "SELECT duration_ns FROM intervals WHERE name = 'read'";
    struct capture capture = {.is_apple_silicon = true};
    add_two_calls(&capture);
    for (enum capture_format format = CAPTURE_V1; format <= CAPTURE_V3; format++) {
        const struct label path = label_printf("silicon-%d", format);
        save_as(&capture, format, path.text);
        assert_string_equal(SQL(query, path.text), "1250");
        assert_string_equal(SQL(query, "--timebase", "2/1", path.text), "60");
        assert_string_equal(SQL("SELECT name FROM warnings WHERE severity <> 'note'", "--timebase",
                                "2/1", path.text),
                            "");
    }
    capture_clear(&capture);
}

TEST(version_3_without_events_is_refused_with_its_tags)
{
    struct buffer bytes = {0};
    capture_add_file_header(&(struct capture){0}, 0x55AA0300, &bytes);
    capture_add_chunk(&bytes, 0x8C00, TEXT("machine"));
    capture_add_chunk(&bytes, 0x1E00, TEXT("compressed, perhaps"));
    write_file("empty.ktrace", buffer_text(&bytes));
    buffer_clear(&bytes);
    const struct outcome outcome = RUN("info", "empty.ktrace");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "its chunks are 0x8c00 v0.0, 0x1e00 v0.0");
}

static void add_item(struct buffer *stackshot, uint32_t type, size_t padding, uint64_t number,
                     size_t number_bytes, const char *name)
{
    capture_add_number(stackshot, type, 4);
    capture_add_number(stackshot, padding + number_bytes + 32, 4 + 8 + padding);
    capture_add_number(stackshot, number, number_bytes);
    buffer_add_string(stackshot, name);
    capture_add_number(stackshot, 0, 32 - strlen(name));
}

TEST(version_3_names_come_from_a_stackshot_and_a_table)
{
    struct capture capture = {.tick = 1, .tid = 7};
    struct buffer bytes = {0}, stackshot = {0};
    EMIT(&capture, 0x2B000004, 0);
    capture_encode(&capture, CAPTURE_V3, &bytes);
    add_item(&stackshot, 0x59A25807, 0, 0, 0, "");
    add_item(&stackshot, 0x905, 84, 42, 4, "app");
    add_item(&stackshot, 0x906, 0, 7, 8, "");
    add_item(&stackshot, 0x909, 0, 0, 0, "decoder");
    capture_add_chunk(&bytes, 0x8002, buffer_text(&stackshot));
    capture_add_chunk(&bytes, 0x800F, TEXT("0x2b000004 Launch\n"));
    capture_add_chunk(&bytes, 0x2000, TEXT("padding"));
    capture_add_chunk(&bytes, 0x8010, TEXT("a list of processes"));
    write_file("named.ktrace", buffer_text(&bytes));
    assert_string_equal(SQL("SELECT * FROM threads", "named.ktrace"), "42|7|decoder|app");
    assert_string_equal(SQL("SELECT name FROM intervals", "named.ktrace"), "Launch");
    assert_string_equal(SQL("SELECT severity, count FROM warnings", "named.ktrace"), "note|2");
    assert_contains(SQL("SELECT detail FROM warnings", "named.ktrace"),
                    "not read: 0x7777 v0.0, 0x8010 v0.0");
    buffer_clear(&bytes);
    buffer_clear(&stackshot);
    capture_clear(&capture);
}

TEST(a_bundle_that_was_never_analysed_gives_its_raw_capture)
{
    struct capture capture = {0};
    add_two_calls(&capture);
    save_as(&capture, CAPTURE_V3, "raw.trace/Trace1.run/Attachments/trace-data.atrc");
    EMIT(&capture, READ | FUNCTION_START, 3);
    save_as(&capture, CAPTURE_V3, "raw.trace/Trace2.run/Attachments/trace-data.atrc");
    capture_clear(&capture);
    assert_string_equal(SQL("SELECT run, is_loaded FROM runs", "raw.trace"), "1|0\n2|1");
    assert_string_equal(SQL("SELECT count(*) FROM intervals", "raw.trace"), "3");
    assert_string_equal(SQL("SELECT count(*) FROM intervals", "--run", "1", "raw.trace"), "2");
    assert_int_equal(RUN("info", "--run", "3", "raw.trace").status, 1);
}

TEST(ndjson_keeps_its_names_and_counts_bad_lines)
{
    write_file("lines", TEXT("\xEF\xBB\xBF{\"timestampns\":\"5\",\"debugid\":721420292,"
                             "\"threadid\":\"7\",\"eventname\":\"Launch\"}\r\n"
                             "\r\nktrace: a remark\n{\"timestampns\":\"-1\",\"debugid\":4}\n"
                             "{\"timestampns\":9,\"debugid\":721420292,\"args\":[255]}"));
    assert_string_equal(SQL("SELECT start_ns, name, detail FROM intervals", "lines"),
                        "0|Launch|(0x0, 0x0, 0x0, 0x0)\n4|Launch|(0xff, 0x0, 0x0, 0x0)");
    assert_string_equal(
        SQL("SELECT count, detail LIKE '%line 3:%' FROM warnings WHERE severity <> 'note'",
            "lines"),
        "2|1");
}

/* Every kind of record, with small arguments that often meet, slightly out of order. */
static void add_noise(struct capture *capture, struct rng *rng, int count)
{
    static const uint32_t events[] = {
        0x01400000, 0x01400008, 0x01400018, 0x0140003C, 0x01400080, 0x01050000, 0x01300008,
        0x01320008, READ,       0x010C007C, PATH,       0x03020008, 0x0302000C, 0x07010000,
        0x07000004, 0x07010004, 0x07000008, 0x07010010, 0x1F070008, 0x1F070000, 0x1F050000,
        0x1F050004, 0x1F050014, 0x1F050018, 0x210A0004, 0x25000000, 0x25010004, 0x25020018,
        0x25020010, 0x25020014, 0x2502000C, 0x25030000, 0x2B000004,
    };
    for (uint64_t tid = 1; tid < 4; tid++)
        capture_add_thread(capture, tid, 40 + (int32_t)tid % 2, "noise");
    for (int i = 0; i < count; i++) {
        uint64_t args[ARGUMENT_COUNT];
        for (size_t arg = 0; arg < ARGUMENT_COUNT; arg++)
            args[arg] = (uint64_t)rng_below(rng, rng_below(rng, 8) ? 6 : INT64_MAX);
        const uint32_t event =
            rng_below(rng, 200) ? events[rng_below(rng, COUNT_OF(events))] : 0x07020008;
        capture->tick = (uint64_t)(1000 + 10 * i + rng_below(rng, 40));
        capture->tid = (uint64_t)rng_below(rng, 6);
        capture->cpu = (int32_t)rng_below(rng, 5);
        capture_emit(capture, event | (uint32_t)rng_below(rng, 4), args);
    }
}

struct pieces {
    struct source base;
    struct text rest;
    struct rng *rng;
};

static size_t read_piece(struct source *source, char *into, size_t most)
{
    struct pieces *pieces = (struct pieces *)source;
    struct rng *rng = pieces->rng;
    const size_t piece = rng ? 1 + (size_t)rng_below(rng, 2 << rng_below(rng, 12)) : most;
    const size_t count = MIN(MIN(most, piece), pieces->rest.length);
    memcpy(into, pieces->rest.data, count);
    pieces->rest = text_skip(pieces->rest, count);
    return count;
}

/* With no `rng`, in one piece. The database is left in `out`. */
static bool decode(struct text bytes, struct rng *rng, size_t window, struct buffer *out)
{
    struct error error = {0};
    struct writer *writer = begin_database("decoded.db");
    struct decoder *decoder = decoder_new(writer, &(struct decoder_options){.sort_window = window});
    struct pieces pieces = {{&(const struct source_type){read_piece}}, bytes, rng};
    const bool is_decoded = decoder_read(decoder, &pieces.base, &error);
    buffer_clear(&pieces.base.peeked);
    assert_true(is_decoded != error_is_set(&error));
    decoder_free(decoder);
    trace_close(finish_database(writer, "decoded.db"));
    buffer_truncate(out, 0);
    read_file("decoded.db", out);
    return is_decoded;
}

TEST(any_split_of_the_bytes_gives_the_same_database)
{
    struct rng rng = {6};
    struct buffer bytes = {0}, whole = {0}, split = {0};
    for (int variant = 0; variant < 2 * CAPTURE_FORMAT_COUNT; variant++) {
        struct capture capture = {.is_32_bit = variant % 2};
        add_noise(&capture, &rng, 1500);
        capture_encode(&capture, (enum capture_format)(variant / 2), &bytes);
        capture_clear(&capture);
        assert_true(decode(buffer_text(&bytes), NULL, 64, &whole));
        assert_string_equal(SQL("SELECT count(*) > 300 FROM intervals", "decoded.db"), "1");
        for (int round = 0; round < rounds(4); round++) {
            assert_true(decode(buffer_text(&bytes), &rng, 64, &split));
            assert_true(text_equal(buffer_text(&whole), buffer_text(&split)));
        }
    }
    buffer_clear(&bytes);
    buffer_clear(&whole);
    buffer_clear(&split);
}

TEST(damaged_captures_end_in_rows_or_an_error)
{
    struct rng rng = {7};
    struct buffer bytes = {0}, database = {0};
    int decoded_count = 0;
    for (int round = 0; round < rounds(120); round++) {
        struct capture capture = {.is_32_bit = rng_below(&rng, 2)};
        add_noise(&capture, &rng, 100);
        capture_encode(&capture, (enum capture_format)(round % CAPTURE_FORMAT_COUNT), &bytes);
        capture_clear(&capture);
        for (int i = 0; i < 8; i++)
            bytes.data[rng_below(&rng, i ? (int64_t)bytes.length : 200)] =
                (char)rng_below(&rng, 256);
        buffer_truncate(&bytes, (size_t)rng_below(&rng, 2 * (int64_t)bytes.length));
        decoded_count += decode(buffer_text(&bytes), &rng, 8, &database);
    }
    assert_in_range(decoded_count, rounds(40), rounds(120) - 1);
    buffer_clear(&bytes);
    buffer_clear(&database);
}

TEST(a_cut_capture_keeps_its_whole_records)
{
    struct capture capture = {0};
    struct buffer bytes = {0};
    add_two_calls(&capture);
    for (enum capture_format format = CAPTURE_V2; format <= CAPTURE_V3; format++) {
        const struct label path = label_printf("cut-%d", format);
        const size_t thread_chunk_bytes = format == CAPTURE_V3 ? 16 + 32 : 0;
        capture_encode(&capture, format, &bytes);
        write_file(path.text, (struct text){bytes.data, bytes.length - thread_chunk_bytes - 1});
        assert_string_equal(SQL("SELECT name, is_open FROM intervals", path.text),
                            "open|0\nread|1");
        assert_string_equal(SQL("SELECT name FROM warnings WHERE severity <> 'note'", path.text),
                            "kdebug-cut");
    }
    write_file("header", (struct text){bytes.data, 30});
    assert_contains(RUN("info", "header").err, "ends at byte 30 with no event");
    buffer_clear(&bytes);
    capture_clear(&capture);
}

TEST(the_sort_is_stable)
{
    struct rng rng = {8};
    struct sorter sorter;
    struct record last = {0}, next;
    int taken_count = 0;
    sorter_init(&sorter, 50);
    for (uint64_t i = 1; i <= 5000 || sorter.ring_count; i++) {
        if ((i > 5000 || sorter_is_full(&sorter)) && sorter_take(&sorter, &next)) {
            assert_true(next.tick > last.tick || (next.tick == last.tick && next.tid > last.tid));
            last = next;
            taken_count++;
        }
        if (i <= 5000)
            sorter_add(&sorter, &(struct record){i / 8 + (uint64_t)rng_below(&rng, 5), .tid = i});
    }
    assert_int_equal(taken_count, 5000);
    sorter_clear(&sorter);
}

TEST(what_comes_after_the_window_is_dropped_or_applied_late)
{
    struct capture capture = {.tick = 100, .tid = 7};
    struct buffer bytes = {0}, database = {0};
    capture_add_thread(&capture, 7, 42, "late");
    for (int i = 0; i < 20; i++)
        EMIT(&capture, 0x010C007C | (i % 2 ? FUNCTION_END : FUNCTION_START), 0);
    capture.tick = 101;
    EMIT(&capture, 0x2B000004, 0);
    capture_encode(&capture, CAPTURE_V3, &bytes);
    assert_true(decode(buffer_text(&bytes), NULL, 4, &database));
    assert_string_equal(
        SQL("SELECT name, count FROM warnings WHERE severity <> 'note'", "decoded.db"),
        "kdebug-out-of-order|1");
    assert_string_equal(SQL("SELECT pid, count(*) FROM intervals GROUP BY 1", "decoded.db"),
                        "42|10");
    assert_contains(RUN("info", "decoded.db").out, "late (42)");
    assert_lacks(RUN("info", "decoded.db").out, "Unknown process");
    buffer_clear(&bytes);
    buffer_clear(&database);
    capture_clear(&capture);
}

RUN_TESTS(cmocka_unit_test(every_container_and_word_size_gives_the_same_rows),
          cmocka_unit_test(the_time_base_is_stated_guessed_or_given),
          cmocka_unit_test(version_3_without_events_is_refused_with_its_tags),
          cmocka_unit_test(version_3_names_come_from_a_stackshot_and_a_table),
          cmocka_unit_test(a_bundle_that_was_never_analysed_gives_its_raw_capture),
          cmocka_unit_test(ndjson_keeps_its_names_and_counts_bad_lines),
          cmocka_unit_test(any_split_of_the_bytes_gives_the_same_database),
          cmocka_unit_test(damaged_captures_end_in_rows_or_an_error),
          cmocka_unit_test(a_cut_capture_keeps_its_whole_records),
          cmocka_unit_test(the_sort_is_stable),
          cmocka_unit_test(what_comes_after_the_window_is_dropped_or_applied_late))
