#include "tests/support/archiving.h"

#include "tests/support/testing.h"

#include <zip.h>

#define NEW '\x84'
#define NIL '\x85'
#define FIRST_REFERENCE (-110)

void add_le(struct buffer *out, uint64_t number, size_t width)
{
    char *bytes = buffer_reserve(out, width);
    for (size_t i = 0; i < width; i++)
        bytes[i] = (char)(number >> 8 * i);
    buffer_advance(out, width);
}

void put_bare_integer(struct archiver *archiver, int64_t integer)
{
    const size_t width = integer >= FIRST_REFERENCE && integer <= INT8_MAX ? 1
                         : integer == (int16_t)integer                     ? 2
                         : integer == (int32_t)integer                     ? 4
                                                                           : 8;
    if (width > 1)
        add_le(&archiver->bytes, width == 2 ? 0x81 : width == 4 ? 0x82 : 0x87, 1);
    add_le(&archiver->bytes, (uint64_t)integer, width);
}

void put_bare_bytes(struct archiver *archiver, struct text bytes)
{
    put_bare_integer(archiver, (int64_t)bytes.length);
    buffer_add(&archiver->bytes, bytes);
}

static void put_shared_string(struct archiver *archiver, struct text string)
{
    bool is_new;
    const uint32_t number = interner_add(&archiver->strings, string, &is_new);
    if (is_new) {
        buffer_add_char(&archiver->bytes, NEW);
        put_bare_bytes(archiver, string);
    } else {
        put_bare_integer(archiver, FIRST_REFERENCE + (int64_t)number - 1);
    }
}

void put_type(struct archiver *archiver, const char *encoding)
{
    if (!archiver->bytes.length) {
        buffer_add(&archiver->bytes, TEXT("\4\13streamtyped"));
        put_bare_integer(archiver, 1000);
    }
    put_shared_string(archiver, text_of(encoding));
}

void put_integer(struct archiver *archiver, const char *type, int64_t integer)
{
    put_type(archiver, type);
    put_bare_integer(archiver, *type == 'I' ? (int32_t)integer : integer);
}

void put_nil(struct archiver *archiver)
{
    put_type(archiver, "@");
    buffer_add_char(&archiver->bytes, NIL);
}

/* Writes a reference and returns false, or begins something new. */
static bool begin_shared(struct archiver *archiver, const char *name)
{
    bool is_new;
    const uint32_t number = interner_add(&archiver->shared_names, text_of(name), &is_new);
    if (is_new) {
        ARRAY_PUSH(&archiver->place_of_name, archiver->shared_count++);
        buffer_add_char(&archiver->bytes, NEW);
    } else {
        put_bare_integer(archiver, FIRST_REFERENCE + archiver->place_of_name.items[number - 1]);
    }
    return is_new;
}

int64_t put_object(struct archiver *archiver, const char *classes)
{
    put_type(archiver, "@");
    buffer_add_char(&archiver->bytes, NEW);
    const int64_t object = archiver->shared_count++;
    for (char *rest; *classes; classes = rest + strspn(rest, " ")) {
        if (!begin_shared(archiver, classes))
            return object;
        const size_t length = strcspn(classes, ".");
        put_shared_string(archiver, (struct text){classes, length});
        put_bare_integer(archiver, strtol(classes + length + 1, &rest, 10));
    }
    buffer_add_char(&archiver->bytes, NIL);
    return object;
}

void put_end(struct archiver *archiver)
{
    buffer_add_char(&archiver->bytes, '\x86');
}

void put_reference(struct archiver *archiver, int64_t object)
{
    put_integer(archiver, "@", FIRST_REFERENCE + object);
}

void put_ns_string(struct archiver *archiver, const char *string)
{
    put_object(archiver, "NSMutableString.1 NSString.1 NSObject.0");
    put_type(archiver, "+");
    put_bare_bytes(archiver, text_of(string));
    put_end(archiver);
}

static void begin_number(struct archiver *archiver, const char *type)
{
    put_object(archiver, "NSNumber.0 NSValue.0 NSObject.0");
    put_type(archiver, "*");
    if (begin_shared(archiver, type))
        put_shared_string(archiver, text_of(type));
}

void put_ns_integer(struct archiver *archiver, int64_t integer)
{
    begin_number(archiver, "q");
    put_integer(archiver, "q", integer);
    put_end(archiver);
}

static void end_with_real(struct archiver *archiver, double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    put_type(archiver, "d");
    buffer_add_char(&archiver->bytes, '\x83');
    add_le(&archiver->bytes, bits, sizeof bits);
    put_end(archiver);
}

void put_ns_real(struct archiver *archiver, double real)
{
    begin_number(archiver, "d");
    end_with_real(archiver, real);
}

void put_ns_date(struct archiver *archiver, double unix_seconds)
{
    put_object(archiver, "NSDate.0 NSObject.0");
    end_with_real(archiver, unix_seconds - 978307200);
}

void put_ns_data(struct archiver *archiver, struct text bytes)
{
    put_object(archiver, "NSData.0 NSObject.0");
    put_integer(archiver, "i", (int64_t)bytes.length);
    put_type(archiver, label_printf("[%zuc]", bytes.length).text);
    buffer_add(&archiver->bytes, bytes);
    put_end(archiver);
}

static int64_t put_collection(struct archiver *archiver, const char *classes, int64_t count)
{
    const int64_t object = put_object(archiver, classes);
    put_integer(archiver, "i", count);
    return object;
}

int64_t put_ns_array(struct archiver *archiver, int64_t count)
{
    return put_collection(archiver, "NSMutableArray.0 NSArray.0 NSObject.0", count);
}

int64_t put_ns_dictionary(struct archiver *archiver, int64_t count)
{
    return put_collection(archiver, "NSDictionary.0 NSObject.0", count);
}

void put_integer_entry(struct archiver *archiver, const char *key, int64_t integer)
{
    put_ns_string(archiver, key);
    put_ns_integer(archiver, integer);
}

void put_string_entry(struct archiver *archiver, const char *key, const char *string)
{
    put_ns_string(archiver, key);
    put_ns_string(archiver, string);
}

static void put_segment(struct archiver *archiver, double start_seconds, double end_seconds)
{
    put_object(archiver, "PFTTrackSegment.3 NSObject.0");
    put_ns_real(archiver, start_seconds);
    put_ns_real(archiver, end_seconds - start_seconds);
    put_ns_integer(archiver, false);
    put_end(archiver);
}

static void put_flags(struct archiver *archiver, const char *name)
{
    put_ns_array(archiver, 1);
    put_object(archiver, "XRTimeFlag.2 XRTraceFlag.40 XRFlag.0 NSObject.0");
    put_ns_dictionary(archiver, 1);
    put_string_entry(archiver, "_name", name);
    put_end(archiver);
    put_ns_dictionary(archiver, 1);
    put_integer_entry(archiver, "_nanoTimestamp", NS_PER_S / 2);
    put_end(archiver);
    put_end(archiver);
    put_end(archiver);
}

void put_run(struct archiver *archiver, struct run_header header)
{
    put_object(archiver, header.classes);
    put_ns_real(archiver, ARCHIVED_START_SECONDS);
    put_ns_real(archiver, ARCHIVED_START_SECONDS + header.seconds);
    put_ns_integer(archiver, header.number);
    put_ns_array(archiver, 1 + header.has_pause);
    if (header.has_pause)
        put_segment(archiver, 0, 1);
    put_segment(archiver, header.has_pause ? 2 : 0, header.seconds);
    put_end(archiver);
    put_ns_integer(archiver, header.flag != NULL);
    if (header.flag)
        put_flags(archiver, header.flag);
    put_ns_integer(archiver, false);
    put_ns_integer(archiver, false);
    put_ns_dictionary(archiver, 1);
    put_integer_entry(archiver, "_pid", ARCHIVED_PID);
    put_end(archiver);
    put_ns_integer(archiver, false);
    put_nil(archiver);
    put_ns_data(archiver, TEXT("bplist00"));
    put_ns_dictionary(archiver, 3);
    put_string_entry(archiver, "_productType", "iPhone7,2");
    put_string_entry(archiver, "_productVersion", "8.4");
    put_string_entry(archiver, "_deviceVersion", "12H143");
    put_end(archiver);
    put_ns_data(archiver, TEXT("bplist00"));
}

void put_shared_reference(struct archiver *archiver, const char *uuid)
{
    put_object(archiver, "XRSharedArchiveObject.0 NSObject.0");
    put_ns_string(archiver, uuid);
    put_end(archiver);
}

void put_repository(struct archiver *archiver, struct archived_process process)
{
    put_object(archiver, "XRBacktraceRepository.8 NSObject.0");
    put_integer(archiver, "i", process.pid);
    put_ns_string(archiver, "app");
    put_ns_string(archiver, "* All *");
    if (process.image_address)
        put_nil(archiver);
    else
        put_shared_reference(archiver, "SYMBOLS");
    put_end(archiver);
}

void put_substitutions(struct archiver *archiver, struct archiver *table)
{
    put_object(archiver, "XRDescriptorSubstitutions.0 NSObject.0");
    put_ns_dictionary(archiver, 1);
    put_ns_string(archiver, "id_map_nsdata");
    put_ns_data(archiver, buffer_text(&table->bytes));
    put_end(archiver);
    put_end(archiver);
    archiver_clear(table);
}

void put_backtraces_entry(struct archiver *archiver, struct archived_process process)
{
    static const int64_t stacks[][3] = {
        {0x4010, 0x2010, 0x1010}, {0x4010, 0x3020, 0x1010}, {0x9000, 0x1010}};
    struct archiver table = {0};
    put_integer(&table, "I", COUNT_OF(stacks));
    for (int id = COUNT_OF(stacks) - 1; id >= 0; id--) {
        const int depth = stacks[id][2] ? 3 : 2;
        put_object(&table, "XRRawBacktrace.2 NSObject.0");
        put_integer(&table, "i", process.pid);
        put_integer(&table, "I", depth);
        put_type(&table, label_printf("[%dQ]", depth).text);
        for (int i = 0; i < depth; i++)
            put_bare_integer(&table, process.image_address + stacks[id][i]);
        put_end(&table);
        put_integer(&table, "I", id);
    }
    put_ns_string(archiver, "_substitutions");
    put_substitutions(archiver, &table);
}

/* Each function takes 0x100 bytes, of which only the address 0x10 in is listed, with a line. */
void save_symbols(const char *bundle)
{
    static const char *const names[] = {"main", "load", "draw", "malloc"};
    struct archiver archiver = {0};
    put_object(&archiver, "PFTPersistentSymbols.0 NSObject.0");
    put_ns_integer(&archiver, 9);
    for (int i = 0; i < 3; i++)
        put_nil(&archiver);
    put_integer(&archiver, "i", COUNT_OF(names));
    for (int64_t i = 0; i < (int64_t)COUNT_OF(names); i++) {
        put_object(&archiver, "PFTSymbolData.6 NSObject.0");
        put_ns_string(&archiver, names[i]);
        put_ns_string(&archiver, "/src/app.c");
        put_object(&archiver, "PFTOwnerData.4 NSObject.0");
        put_ns_string(&archiver, "app");
        put_ns_string(&archiver, "/bin/app");
        put_end(&archiver);
        put_integer(&archiver, "I", 0);
        put_integer(&archiver, "i", 1);
        put_integer(&archiver, "Q", 0x1000 * (i + 1) + 0x10);
        put_integer(&archiver, "I", 10 * (i + 1));
        put_integer(&archiver, "Q", 0x1000 * (i + 1));
        put_integer(&archiver, "Q", 0x100);
        put_end(&archiver);
    }
    put_end(&archiver);
    save_shared(&archiver, bundle, "SYMBOLS");
}

void save_archive(struct archiver *archiver, const char *path, const char *member)
{
    write_file(path, TEXT("")); /* for its folders */
    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    assert_non_null(zip);
    zip_source_t *data = zip_source_buffer(zip, archiver->bytes.data, archiver->bytes.length, 0);
    assert_int_equal(zip_file_add(zip, member, data, 0), 0);
    assert_int_equal(zip_set_file_compression(zip, 0, ZIP_CM_DEFLATE, 1), 0);
    assert_int_equal(zip_close(zip), 0);
    archiver_clear(archiver);
}

void save_run(struct archiver *archiver, const char *bundle, const char *instrument, int number)
{
    char *path =
        string_printf("%s/instrument_data/%s/run_data/%d.run.zip", bundle, instrument, number);
    save_archive(archiver, path, path);
    free(path);
}

void save_shared(struct archiver *archiver, const char *bundle, const char *uuid)
{
    char *path = string_printf("%s/shared_data/1.run/%s.zip", bundle, uuid);
    save_archive(archiver, path, uuid);
    free(path);
}

void archiver_clear(struct archiver *archiver)
{
    buffer_clear(&archiver->bytes);
    interner_clear(&archiver->strings);
    interner_clear(&archiver->shared_names);
    ARRAY_CLEAR(&archiver->place_of_name);
    archiver->shared_count = 0;
}

void add_records_header(struct buffer *out, uint32_t record_bytes)
{
    const uint32_t words[1024] = {0x12340A0A, 3, 40, sizeof words, record_bytes};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        add_le(out, words[i], sizeof words[i]);
}
