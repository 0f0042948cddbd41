/* The recorder's messages, when they come late, damaged or not at all. */
#include "import/record/message.h"
#include "tests/support/simulated_app.h"

#define PID 42
#define FILE_NAME "in.kdebug"
#define ROWS(query) SQL(query, "--no-cache", FILE_NAME)
#define FRAMES "SELECT DISTINCT image, symbol FROM stack_frames"

static const uint8_t uuid[UUID_BYTES] = {0xA1};

static const struct recorder_message function = {
    EVENT_FUNCTION, {0xA1, 0, 0x1000}, {"a_name_that_takes_more_than_one_record", 38}};
static const struct recorder_message instruction = {EVENT_INSTRUCTION,
                                                    {0xA1, 0, UINT64_C(0x101000001000)}};

/* As the first recorder wrote a running target, with no message. */
static void begin(struct buffer *bytes)
{
    struct capture capture = {.is_apple_silicon = true};
    capture_add_thread(&capture, APP_TID, PID, "App");
    capture_at(&capture, 100, 0, 0);
    EMIT(&capture, EVENT_HEARTBEAT, 0);
    EMIT(&capture, EVENT_TARGET, PID, 'A');
    capture.tid = APP_TID;
    app_announce_image(&capture, "/nowhere/App", uuid, APP_ADDRESS);
    app_sample(&capture, PID, APP_STACK(APP_ADDRESS + 0x1010, 0));
    capture_encode(&capture, CAPTURE_V2, bytes);
    capture_clear(&capture);
}

static void save(struct buffer *bytes)
{
    write_file(FILE_NAME, buffer_text(bytes));
    buffer_clear(bytes);
}

TEST(a_stream_with_no_messages_has_images_and_no_names)
{
    struct buffer bytes = {0};
    begin(&bytes);
    save(&bytes);
    assert_string_equal(ROWS(FRAMES), "App|");
    assert_string_equal(ROWS("SELECT name FROM warnings"), "");
}

TEST(a_name_may_follow_its_sample_and_fits_no_other_uuid)
{
    for (int is_other = 0; is_other <= 1; is_other++) {
        struct buffer bytes = {0};
        struct recorder_message messages[] = {function, instruction};
        begin(&bytes);
        for (size_t i = 0; i < COUNT_OF(messages); i++) {
            messages[i].numbers[1] = (uint64_t)is_other;
            message_add_records(&messages[i], 1000, &bytes);
        }
        save(&bytes);
        assert_string_equal(ROWS(FRAMES),
                            is_other ? "App|" : "App|a_name_that_takes_more_than_one_record");
        assert_string_equal(ROWS("SELECT name FROM warnings"), "");
    }
}

TEST(a_message_that_lacks_any_record_is_left_out)
{
    for (size_t missing = 0; missing < 3; missing++) {
        struct buffer bytes = {0}, records = {0};
        begin(&bytes);
        message_add_records(&function, 1000, &records);
        buffer_add(&bytes, (struct text){records.data, 64 * missing});
        buffer_add(&bytes, text_skip(buffer_text(&records), 64 * (missing + 1)));
        message_add_records(&instruction, 1000, &bytes);
        message_add_records(&(struct recorder_message){EVENT_FUNCTION}, 1000, &bytes);
        buffer_clear(&records);
        save(&bytes);
        assert_string_equal(ROWS(FRAMES), "App|");
        assert_string_equal(ROWS("SELECT name FROM warnings"), "recorder-message-damaged");
    }
}

TEST(a_log_event_before_the_capture_is_left_out)
{
    struct buffer bytes = {0};
    begin(&bytes);
    for (uint64_t tick = 99; tick <= 100; tick++)
        message_add_records(
            &(struct recorder_message){EVENT_LOG, {tick, PID, APP_TID}, TEXT("event\0\0\0mark")},
            1000, &bytes);
    save(&bytes);
    assert_string_equal(ROWS("SELECT start_ns, name FROM signposts"), "0|mark");
    assert_string_equal(ROWS("SELECT name FROM warnings"), "recorder-log-impossible");
}

RUN_TESTS(cmocka_unit_test(a_stream_with_no_messages_has_images_and_no_names),
          cmocka_unit_test(a_name_may_follow_its_sample_and_fits_no_other_uuid),
          cmocka_unit_test(a_message_that_lacks_any_record_is_left_out),
          cmocka_unit_test(a_log_event_before_the_capture_is_left_out))
