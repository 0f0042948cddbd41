#include "import/instruments/archive/foundation.h"
#include "tests/support/archiving.h"
#include "tests/support/testing.h"

#include <math.h>

#define HEADER "\4\13streamtyped\x81\xE8\3"

static void check_refused(struct text bytes, const char *reason)
{
    struct typedstream stream;
    struct error error = {0};
    assert_false(typedstream_init(&stream, bytes, &error));
    assert_contains(error.message, reason);
    assert_int_equal(ts_count(stream.top), 0);
    typedstream_clear(&stream);
}

static struct ts_value parse(struct typedstream *stream, struct text bytes)
{
    struct error error = {0};
    typedstream_init(stream, bytes, &error);
    assert_string_equal(error.message, "");
    return stream->top;
}

TEST(integers_are_signed_on_the_wire)
{
    struct typedstream stream;
    const struct ts_value top =
        parse(&stream, TEXT(HEADER "\x84\6IIiQcS\xFF\x81\xFF\0\x82\0\0\0\x80"
                                   "\x87\1\0\0\0\1\0\0\0\x84\xFF"));
    const int64_t wanted[] = {UINT32_MAX, 255, INT32_MIN, 0x100000001, 0x84, UINT16_MAX};
    assert_int_equal(ts_count(top), COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_int_equal(ns_integer(ts_at(top, i), 0), wanted[i]);
    typedstream_clear(&stream);
}

TEST(reals_arrays_and_structs_are_read)
{
    struct typedstream stream;
    const struct ts_value top = parse(&stream, TEXT(HEADER "\x84\2df\7\x83\0\0\xC0\x3F"
                                                           "\x84\4[3c]\x84\x85\x86"
                                                           "\x84\x0C[2{p=q[1I]}]\1\2\x81\0\1\4"));
    assert_true(ns_real(ts_at(top, 0)) == 7 && ns_real(ts_at(top, 1)) == 1.5);
    assert_true(text_is(ns_text(ts_at(top, 2)), "\x84\x85\x86"));
    struct bytes members = ts_members(ts_at(top, 3));
    const int64_t wanted[] = {1, 2, 256, 4};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_int_equal(ts_read_integer(&members), wanted[i]);
    assert_int_equal(members.left, 0);
    typedstream_clear(&stream);
}

static void put_sample(struct archiver *archiver)
{
    const int64_t root = put_ns_dictionary(archiver, 4);
    put_string_entry(archiver, "load", "12.500000");
    put_integer_entry(archiver, "count", -300);
    put_ns_string(archiver, "self");
    put_reference(archiver, root);
    put_ns_string(archiver, "items");
    put_ns_array(archiver, 2);
    put_ns_data(archiver, TEXT("a\0b"));
    put_object(archiver, "Novel.7 Base.2 NSObject.0");
    put_end(archiver);
    put_end(archiver);
    put_end(archiver);
}

TEST(foundation_objects_and_cycles_are_read)
{
    struct archiver archiver = {0};
    put_sample(&archiver);
    struct typedstream stream;
    const struct ts_value root = ts_at(parse(&stream, buffer_text(&archiver.bytes)), 0);
    assert_true(ns_real(ns_get(root, "load")) == 12.5);
    assert_int_equal(ns_integer(ns_get(ns_get(root, "self"), "count"), 0), -300);
    assert_int_equal(ns_item_count(ns_get(root, "items")), 2);
    assert_true(text_equal(ns_text(ns_item(ns_get(root, "items"), 0)), TEXT("a\0b")));
    assert_int_equal(ts_class_named(ns_item(ns_get(root, "items"), 1), "Base")->version, 2);
    assert_true(isnan(ns_real(ns_get(ns_get(root, "absent"), "count"))));
    typedstream_clear(&stream);
    archiver_clear(&archiver);
}

TEST(every_cut_is_refused)
{
    struct archiver archiver = {0};
    put_sample(&archiver);
    for (size_t length = sizeof HEADER; length < archiver.bytes.length; length++)
        check_refused((struct text){archiver.bytes.data, length}, "it is ");
    archiver_clear(&archiver);
}

TEST(damage_is_named)
{
    check_refused(TEXT("bplist00"), "not a typedstream");
    check_refused(TEXT("\4\13typedstream\x81\3\xE8"), "big-endian");
    check_refused(TEXT(HEADER "\x84\1@\x95"), "at byte 20: a reference leads nowhere");
    check_refused(TEXT(HEADER "\x84\1@\x84\x84\x84\1A\0\x93\x86"), "inherits from itself");
    check_refused(TEXT(HEADER "\x84\1@\x84\x84\x84\1A\0\x85\x92\x93\x86"), "not an object");
    check_refused(TEXT(HEADER "\x84\1^\0"), "unknown type");
    check_refused(TEXT(HEADER "\x84\3[1i\0"), "unclosed bracket");
    check_refused(TEXT(HEADER "\x84\x0D[9999999999i]\0"), "longer than the archive");
    check_refused(TEXT(HEADER "\x84\1+\xFF"), "cut short");
    check_refused(TEXT(HEADER "\x84\x16[9[9[9[9[9[9[0i]]]]]]]123456789"), "too many empty values");
}

TEST(depth_is_bounded)
{
    struct archiver archiver = {0};
    for (int depth = 0; depth < 100000; depth++)
        put_ns_array(&archiver, 1);
    check_refused(buffer_text(&archiver.bytes), "deeper than the limit of 256");
    archiver_clear(&archiver);
}

RUN_TESTS(cmocka_unit_test(integers_are_signed_on_the_wire),
          cmocka_unit_test(reals_arrays_and_structs_are_read),
          cmocka_unit_test(foundation_objects_and_cycles_are_read),
          cmocka_unit_test(every_cut_is_refused), cmocka_unit_test(damage_is_named),
          cmocka_unit_test(depth_is_bounded))
