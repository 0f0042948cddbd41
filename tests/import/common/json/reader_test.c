/* Reading ahead on a thread must find just what reading item by item does. */
#include "import/common/json/reader.h"
#include "tests/support/testing.h"

#include <inttypes.h>

static const struct text keys[] = {JSON_KEY("n"), JSON_KEY("text"), {NULL}};
static const struct json_section sections[] = {{"events", keys}, {"table"}, {NULL}};

/* Returns how many events are sound. Some are far larger than a batch, and some far smaller. */
static int64_t write_document(struct rng *rng)
{
    struct buffer text = {0};
    int64_t count = 0;
    buffer_add_string(&text, "{\"events\":[\n");
    for (int i = 0; i < 40000; i++) {
        const int64_t kind = rng_below(rng, 200);
        if (kind == 0) {
            buffer_add_string(&text, "{\"n\":1,\"text\":\"cut\n");
        } else if (kind == 1) {
            buffer_add_string(&text, "{\"n\":oops},\n");
        } else if (i > 20000 && i < 30000) {
            buffer_add_string(&text, "{},");
            count++;
        } else {
            const int length = i % 15000 == 100 ? 2500000 : (int)rng_below(rng, 100);
            buffer_printf(&text, "{\"n\":%" PRId64 ",\"text\":\"\\t%*s\\%c\"},\n", count++, length,
                          "", kind == 2 ? 'x' : 'n');
        }
    }
    buffer_add_string(&text, "{}],\"table\":{");
    for (int i = 0; i < 20000; i++)
        buffer_printf(&text, "\"k\\u0065y %d\":[%d,\"\\n\"],\n", i, i);
    buffer_add_string(&text, "\"last\":0},\"cut\":{\"short");
    write_file("long.json", buffer_text(&text));
    buffer_clear(&text);
    return count + 1;
}

static void prepare(void *context, const struct json_item *event, struct buffer *out)
{
    buffer_printf(out, "%" PRId64 "%c", ++*(int64_t *)context + json_int_or(event->members[0], 0),
                  0);
}

/* Returns how many events there were, and lists all that was said of up to `most` items. */
static int64_t read_document(bool may_read_ahead, int64_t most, struct buffer *log)
{
    struct error error = {0};
    struct writer *writer = begin_database("read.db");
    int64_t prepared_count = 0, count = 0;
    struct json_reader reader = {source_open("long.json", &error),
                                 writer,
                                 0,
                                 sections,
                                 true,
                                 0,
                                 may_read_ahead,
                                 prepare,
                                 &prepared_count};
    for (struct json_item item; most-- && json_next(&reader, &item);) {
        buffer_printf(log, "\n%" PRId64 " %" PRId64 " %" PRIu64 " %.*s ", reader.place.item,
                      reader.place.line, reader.place.offset, TEXT_ARGS(item.key));
        json_add_value(log, item.value);
        if (item.members) {
            buffer_add_string(log, item.prepared);
            assert_true(
                text_equal(json_text(item.members[1]), json_member_text(item.value, "text")));
            count++;
        }
    }
    assert_true(json_finish(&reader, &error));
    source_close(reader.source);
    trace_close(finish_database(writer, "read.db"));
    buffer_add_string(log, SQL("SELECT * FROM warnings", "read.db"));
    remove_tree("read.db");
    return count;
}

TEST(reading_ahead_changes_nothing)
{
    const int64_t count = write_document(&(struct rng){1});
    struct buffer ahead = {0}, in_step = {0};
    assert_int_equal(read_document(true, INT64_MAX, &ahead), count);
    assert_int_equal(read_document(false, INT64_MAX, &in_step), count);
    assert_true(text_equal(buffer_text(&ahead), buffer_text(&in_step)));
    assert_contains(ahead.data, "key 19999 [19999,\"\\n\"]");
    assert_contains(ahead.data, "json-cut-short");
    buffer_clear(&ahead);
    buffer_clear(&in_step);
}

TEST(a_reader_may_stop_while_the_thread_is_ahead)
{
    write_document(&(struct rng){2});
    struct buffer log = {0};
    assert_int_equal(read_document(true, 5000, &log), 5000);
    assert_lacks(log.data, "json-unclosed");
    buffer_clear(&log);
}

/* An event whose one string goes on far past any limit. */
static size_t read_long_event(struct source *source, char *into, size_t most)
{
    const struct text start = TEXT("{\"text\":\"");
    memset(into, 'x', most);
    if (!source->read_bytes)
        memcpy(into, start.data, start.length);
    return source->read_bytes < source->size_bytes ? most : 0;
}

static bool refuse(void *context, const char *stage, double fraction)
{
    (void)context, (void)stage, (void)fraction;
    return false;
}

TEST(cancelling_does_not_wait_for_the_end_of_a_long_item)
{
    struct source source = {&(struct source_type){read_long_event}, .size_bytes = 16ULL << 30};
    struct error error = {0};
    write_file("read.db", TEXT(""));
    struct writer *writer =
        writer_new("read.db", &(struct writer_options){.progress = {refuse}}, &error);
    struct json_reader reader = {&source, writer, 0, sections, .may_read_ahead = true};
    assert_false(json_next(&reader, &(struct json_item){0}));
    assert_false(json_finish(&reader, &error));
    assert_string_equal(error.message, "cancelled");
    assert_false(source.has_ended);
    writer_free(writer);
    remove_tree("read.db");
}

RUN_TESTS(cmocka_unit_test(reading_ahead_changes_nothing),
          cmocka_unit_test(a_reader_may_stop_while_the_thread_is_ahead),
          cmocka_unit_test(cancelling_does_not_wait_for_the_end_of_a_long_item))
