#include "tests/support/bundle_fixture.h"

#include "import/common/io/folder.h"
#include "tests/support/keyed_fixture.h"

#include <zip.h>
#include <zlib.h>

#define MAX_COLUMNS 24
#define MAX_RUNS 4
#define FIRST_ROW_OFFSET 4096

static const uint8_t image_uuid[UUID_BYTES] = {0xAB, 1, 2,  3,  4,  5,  6,  7,
                                               8,    9, 10, 11, 12, 13, 14, 15};

static void add_le(struct buffer *out, size_t width, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < width; byte++)
            buffer_add_char(out, (char)(numbers[i] >> 8 * byte));
}

static void pad_to(struct buffer *out, size_t length)
{
    while (out->length < length)
        buffer_add_char(out, 0);
}

static void add_padded(struct buffer *out, const char *string, size_t width)
{
    const size_t end = out->length + width;
    buffer_add_string(out, string);
    pad_to(out, end);
}

/* Empties `content`. */
static void write_in_run(const struct bundle_fixture *fixture, const char *folder, const char *name,
                         struct buffer *content)
{
    char *path =
        string_printf("%s/corespace/run%d/core/%s/%s", fixture->path, fixture->run, folder, name);
    uLongf length = compressBound(content->length);
    char *packed = xcalloc(length, 1);
    assert_int_equal(
        compress((Bytef *)packed, &length, (const Bytef *)buffer_string(content), content->length),
        Z_OK);
    write_file(path,
               fixture->era == XCODE_8 ? buffer_text(content) : (struct text){packed, length});
    buffer_clear(content);
    free(packed);
    free(path);
}

static uint64_t add_entry(struct fixture_uniquer *uniquer, const uint64_t *numbers, size_t count)
{
    if (!uniquer->count) {
        add_le(&uniquer->index, 4, NUMBERS(0x01234567, 0, 0, 0, 0, 0, 0, 1 << 20, 0, 0));
        add_le(&uniquer->data, 4, NUMBERS(0x01234567));
    }
    add_le(&uniquer->index, 4, NUMBERS(uniquer->data.length, 0));
    add_le(&uniquer->data, 4, NUMBERS(count));
    add_le(&uniquer->data, 8, numbers, count);
    return uniquer->count++;
}

uint64_t fixture_string(struct bundle_fixture *fixture, const char *string)
{
    return interner_add(&fixture->strings, text_of(string), NULL) - 1;
}

uint64_t fixture_type(struct bundle_fixture *fixture, const char *name)
{
    return interner_add(&fixture->types, text_of(name), NULL) - 1;
}

uint64_t fixture_array(struct bundle_fixture *fixture, const uint64_t *numbers, size_t count)
{
    return add_entry(&fixture->arrays, numbers, count);
}

uint64_t fixture_narrative(struct bundle_fixture *fixture, const uint64_t *pairs, size_t count)
{
    return add_entry(&fixture->typed_arrays, pairs, count);
}

uint64_t fixture_process(struct bundle_fixture *fixture, uint64_t pid)
{
    return fixture_array(fixture, NUMBERS(pid, 0));
}

uint64_t fixture_thread(struct bundle_fixture *fixture, uint64_t pid, uint64_t tid)
{
    const uint64_t process = fixture_process(fixture, pid);
    return fixture_array(fixture, NUMBERS(tid, process));
}

uint64_t fixture_backtrace(struct bundle_fixture *fixture, uint64_t pid, const uint64_t *addresses,
                           size_t count)
{
    const uint64_t process = fixture_process(fixture, pid) << 32;
    const uint64_t innermost = fixture_array(fixture, addresses, 1);
    const uint64_t callers = fixture_array(fixture, addresses + 1, count - 1);
    return fixture_array(fixture, NUMBERS(process | innermost, process | callers));
}

struct layout {
    char places[MAX_COLUMNS]; /* '4', '8', or the head's 'T', 'D' or 'C' */
    size_t column_count;
    bool has_duration;
};

static void write_schema(const struct bundle_fixture *fixture, const char *folder,
                         const char *schema, const char *columns, struct layout *layout)
{
    struct buffer xml = {0};
    layout->has_duration = strstr(columns, "/D") != NULL;
    buffer_printf(&xml, "\n<?xml version=\"1.0\"?><schema name=\"%s\" topology=\"%s\">", schema,
                  fixture->era == XCODE_8
                      ? (layout->has_duration ? "XRTD50_CC22_R_TypeID" : "XRT50_C22_TypeID")
                  : layout->has_duration ? "XRTD64_CC32_R_TypeID"
                                         : "XRT64_CC32_R_TypeID");
    for (const char *column = columns; *column; column += *column == ' ') {
        const char *type = strchr(column, ':') + 1;
        const size_t type_length = strcspn(type, "/ ");
        const char *place = type[type_length] == '/' ? type + type_length + 1 : "4";
        buffer_printf(&xml, "<column mnemonic=\"%.*s\" engineeringType=\"XR%.*sTypeID\"",
                      (int)(type - column - 1), column, (int)type_length, type);
        if (*place > '8')
            buffer_printf(&xml, " topologyField=\"XR%sFieldID\"",
                          *place == 'T'   ? "TraceRelativeTimestamp"
                          : *place == 'D' ? "Duration"
                                          : "Category1");
        buffer_add_string(&xml, "/>");
        layout->places[layout->column_count++] = *place;
        column += strcspn(column, " ");
    }
    buffer_add_string(&xml, "</schema>");
    write_in_run(fixture, folder, "schema.xml", &xml);
}

static void add_head(struct buffer *out, enum era era, const struct layout *layout,
                     const uint64_t *row)
{
    const unsigned wide = era == XCODE_8 ? 50 : 64, narrow = era == XCODE_8 ? 22 : 32;
    const unsigned widths[] = {wide, layout->has_duration ? wide : 0, narrow,
                               layout->has_duration || era != XCODE_8 ? narrow : 0};
    unsigned bit = 0;
    for (size_t field = 0; field < COUNT_OF(widths); field++) {
        const char *place = memchr(layout->places, "TDC-"[field], layout -> column_count);
        const uint64_t value =
            place ? row[place - layout->places] : 12345; /* garbage, as in real ones */
        for (unsigned i = 0; i < widths[field]; i++, bit++) {
            if (bit % 8 == 0)
                buffer_add_char(out, 0);
            ((uint8_t *)out->data)[out->length - 1] |= (uint8_t)((value >> i & 1) << bit % 8);
        }
    }
}

static void write_descriptor(const struct bundle_fixture *fixture, const char *folder,
                             const struct layout *layout, size_t row_count)
{
    struct keyed_fixture archive;
    keyed_fixture_init(&archive);
    plist_t fields[MAX_COLUMNS + 2] = {0};
    size_t count = 0;
    for (size_t i = 0; i <= layout->column_count; i++) {
        const uint64_t type = !i ? 7 : layout->places[i - 1] == '8' ? 2 : 1;
        if (!i || layout->places[i - 1] <= '8')
            fields[count++] =
                KEYED_POSITIONAL(&archive, KEYED_DICTIONARY(&archive, plist_new_string("_type"),
                                                            plist_new_uint(type)));
    }
    plist_t properties =
        KEYED_DICTIONARY(&archive, plist_new_string("next_event_id"), plist_new_uint(row_count));
    plist_t descriptor = KEYED_DICTIONARY(&archive, plist_new_string("_fields"),
                                          keyed_fixture_array(&archive, fields),
                                          plist_new_string("_props"), properties);
    struct buffer bytes = {0};
    KEYED_FINISH(&archive, &bytes, "root", KEYED_POSITIONAL(&archive, descriptor));
    write_in_run(fixture, folder, "bulkstore_descriptor", &bytes);
}

void fixture_store(struct bundle_fixture *fixture, const char *schema, const char *columns,
                   const uint64_t *cells, size_t count)
{
    const struct label folder = label_printf("stores/indexed-store-%d", fixture->store_count++);
    struct layout layout = {0};
    write_schema(fixture, folder.text, schema, columns, &layout);

    struct buffer rows = {0}, file = {0};
    size_t row_count = 0;
    for (const uint64_t *row = cells; row < cells + count;
         row += layout.column_count, row_count++) {
        add_head(&rows, fixture->era, &layout, row);
        for (size_t i = 0; i < layout.column_count; i++)
            if (layout.places[i] <= '8')
                add_le(&rows, layout.places[i] == '8' ? 8 : 4, &row[i], 1);
    }
    add_le(&file, 4,
           NUMBERS(0x12340A0A, 3, 40, FIRST_ROW_OFFSET, row_count ? rows.length / row_count : 0));
    pad_to(&file, FIRST_ROW_OFFSET);
    buffer_add(&file, buffer_text(&rows));
    pad_to(&file, file.length + 300);
    write_in_run(fixture, folder.text, "bulkstore", &file);
    buffer_clear(&rows);
    if (fixture->era != XCODE_8)
        write_descriptor(fixture, folder.text, &layout, row_count);
}

static void write_uniquer(const struct bundle_fixture *fixture, const char *folder,
                          struct fixture_uniquer *uniquer)
{
    write_in_run(fixture, folder, "integeruniquer.index", &uniquer->index);
    write_in_run(fixture, folder, "integeruniquer.data", &uniquer->data);
}

void fixture_end_run(struct bundle_fixture *fixture)
{
    struct buffer bytes = {0};
    buffer_add_string(&bytes, "<?xml version=\"1.0\"?><plist version=\"1.0\"><array>");
    for (uint32_t i = 1; i <= fixture->strings.ends.count; i++)
        buffer_printf(&bytes, "<string>%.*s</string>",
                      TEXT_ARGS(interner_key(&fixture->strings, i)));
    buffer_add_string(&bytes, "</array></plist>");
    write_in_run(fixture, "uniquing", "strings", &bytes);

    struct keyed_fixture archive;
    keyed_fixture_init(&archive);
    plist_t names[MAX_COLUMNS + 1] = {0};
    for (uint32_t i = 0; i < fixture->types.ends.count; i++)
        names[i] = plist_new_string(
            label_printf("XR%.*sTypeID", TEXT_ARGS(interner_key(&fixture->types, i + 1))).text);
    KEYED_FINISH(&archive, &bytes, "root", keyed_fixture_array(&archive, names));
    write_in_run(fixture, "uniquing", "EngineeringTypes.etypes", &bytes);

    write_uniquer(fixture, "uniquing/arrayUniquer", &fixture->arrays);
    write_uniquer(fixture, "uniquing/typedArrayUniquer", &fixture->typed_arrays);
    interner_clear(&fixture->strings);
    interner_clear(&fixture->types);
    *fixture = (struct bundle_fixture){fixture->path, fixture->era, fixture->run + 1};
}

static plist_t signature(void)
{
    struct buffer bytes = {0};
    add_le(&bytes, 4, NUMBERS(0xFF01FF02, 1, FIXTURE_PID, 0, 0, 1));
    buffer_add(&bytes, KEY_OF(image_uuid));
    add_le(&bytes, 4, NUMBERS(0, 0, 0, 0, 0, 0, 0, 0, 2, 16));
    add_padded(&bytes, "/build/App", 16);
    add_padded(&bytes, "__PAGEZERO", 16);
    add_le(&bytes, 8, NUMBERS(0, 2 * FIXTURE_IMAGE_ADDRESS));
    add_padded(&bytes, "__TEXT", 16);
    add_le(&bytes, 8, NUMBERS(FIXTURE_IMAGE_ADDRESS, 0x4000));
    plist_t data = plist_new_data(bytes.data, bytes.length);
    buffer_clear(&bytes);
    return data;
}

static void write_symbol_archive(const struct bundle_fixture *fixture)
{
    static const char strings[] = "App\0main\0work\0app.c\0step\0leaf\0leaf.h";
    struct buffer bytes = {0};
    add_le(&bytes, 4,
           NUMBERS(7, 0x60 + 32 + 2 * 24 + 3 * 36 + 2 * 20 + sizeof strings, 1, 0, 2, 3, 2));
    pad_to(&bytes, 0x54);
    add_le(&bytes, 4, NUMBERS(sizeof strings, 0, 0));
    add_le(&bytes, 8, NUMBERS(0, 0x4000));
    add_padded(&bytes, "__TEXT", 16);
    add_le(&bytes, 4, NUMBERS(0x1100, 0x100, 0, 9, 0, 0, 0x1000, 0x100, 0, 0, 4, UINT32_MAX));
    add_le(&bytes, 4, NUMBERS(0x1170, 0x8, 0x80000000, 25, 0, UINT32_MAX, 14, 5, 0));
    add_le(&bytes, 4, NUMBERS(0x1180, 0x20, 0xC0000000, 20, 0, 2, 14, 8, 0));
    add_le(&bytes, 4, NUMBERS(0x1188, 0x10, 0xC0000000, 25, 0, 1, 14, 3, 0)); /* points back */
    add_le(&bytes, 4, NUMBERS(0x1100, 0x70, 14, 7, 0, 0x1188, 0x10, 30, 2, 0));
    buffer_add(&bytes, KEY_OF(strings));
    char *path = string_printf("%s/symbols/stores/%s.symbolsarchive", fixture->path,
                               format_uuid(image_uuid).text);
    write_file(path, buffer_text(&bytes));
    free(path);
    buffer_clear(&bytes);
}

static plist_t old_symbol(struct keyed_fixture *form, const char *name, plist_t file,
                          uint64_t offset)
{
    return KEYED_POSITIONAL(form, plist_new_string(name), file, plist_new_uid(0), plist_new_uint(0),
                            plist_new_uint(1), plist_new_uint(FIXTURE_IMAGE_ADDRESS + offset),
                            plist_new_uint(7));
}

/* The host is in no list of symbols, and the inlined ones have a file that is not theirs. */
static plist_t old_inlined_symbol(struct keyed_fixture *form)
{
    static const struct {
        const char *name;
        uint64_t line;
    } chain[] = {{"work", 8}, {"step", 3}, {"leaf", 2}};
    const uint64_t address = FIXTURE_IMAGE_ADDRESS + 0x1190;
    plist_t symbol = NULL;
    for (size_t i = 0; i < COUNT_OF(chain); i++) {
        plist_t instances =
            symbol ? KEYED_ARRAY(form, KEYED_POSITIONAL(form, plist_new_uint(address - 8),
                                                        plist_new_uint(16), symbol))
                   : plist_new_uid(0);
        symbol = KEYED_POSITIONAL(
            form, plist_new_string(chain[i].name), plist_new_string("app.c"), plist_new_uid(0),
            plist_new_uint(i ? 0x80000000 : 0), plist_new_uint(1), plist_new_uint(address),
            plist_new_uint(chain[i].line), plist_new_uint(0), plist_new_uint(0), instances);
    }
    return symbol;
}

static plist_t core(struct keyed_fixture *form, uint64_t cpu, uint64_t cluster_flags)
{
    return KEYED_OBJECT(form, "$0", plist_new_uint(cpu), "topology",
                        KEYED_OBJECT(form, "_clusterFlags", plist_new_uint(cluster_flags)));
}

static plist_t run_dictionary(struct keyed_fixture *form, enum era era)
{
    plist_t target = KEYED_OBJECT(form, "_pid", plist_new_uint(FIXTURE_PID), "_execname",
                                  plist_new_string("/build/App"));
    plist_t thread = KEYED_OBJECT(form, "pid", plist_new_uint(FIXTURE_PID),
                                  era == XCODE_8 ? "overrideName" : "preferredName",
                                  plist_new_string("Main Thread  0x500"));
    plist_t old_symbols = plist_new_uid(0);
    if (era == XCODE_8) {
        thread = KEYED_OBJECT(form, "$4", thread);
        plist_t store = KEYED_POSITIONAL(
            form, plist_new_uint(9), old_symbols, signature(), plist_new_uid(0), plist_new_uint(3),
            old_inlined_symbol(form), old_symbol(form, "main", plist_new_uid(0), 0x1010),
            old_symbol(form, "work", plist_new_string("app.c"), 0x1110));
        old_symbols = KEYED_POSITIONAL(form, plist_new_uint(1), plist_new_uint(FIXTURE_PID), store);
    }
    return KEYED_DICTIONARY(
        form, plist_new_string("target"), target, plist_new_string("startTime"),
        plist_new_uint(UINT64_C(1700000000) * NS_PER_S), plist_new_string("runningTime"),
        plist_new_uint(NS_PER_S), plist_new_string("symbolsByPid"), old_symbols,
        plist_new_string("allObjects"), KEYED_ARRAY(form, core(form, 6, 1), core(form, 7, 2)),
        plist_new_string("threadsByTID"),
        KEYED_POSITIONAL(form, plist_new_uint(1), plist_new_uint(FIXTURE_TID), thread));
}

void fixture_form(const struct bundle_fixture *fixture)
{
    struct keyed_fixture form;
    keyed_fixture_init(&form);
    plist_t runs[2 * MAX_RUNS + 1] = {0}, stores[2 * MAX_RUNS + 1] = {0},
                                numbers[MAX_RUNS + 1] = {0};
    for (size_t i = 0; (int)i + 1 < fixture->run && i < MAX_RUNS; i++) {
        numbers[i] = plist_new_uint(i + 1);
        runs[2 * i] = plist_new_uint(i + 1);
        runs[2 * i + 1] = run_dictionary(&form, fixture->era);
        if (fixture->era == XCODE_8)
            continue;
        stores[2 * i] = plist_new_uint(i + 1);
        stores[2 * i + 1] = KEYED_DICTIONARY(
            &form, plist_new_string(label_printf("DEVICE.%d", FIXTURE_PID).text),
            KEYED_OBJECT(&form, "com.apple.xray.symbolstore.signature", signature()));
        write_symbol_archive(fixture);
    }
    struct buffer bytes = {0};
    KEYED_FINISH(&form, &bytes, "com.apple.xray.run.data",
                 KEYED_OBJECT(&form, "$0", keyed_fixture_array(&form, numbers), "$1",
                              keyed_fixture_dictionary(&form, runs)),
                 "com.apple.xray.symbolstoremanager.symbolstores",
                 keyed_fixture_dictionary(&form, stores));
    char *path = string_printf("%s/form.template", fixture->path);
    write_file(path, buffer_text(&bytes));
    free(path);
    buffer_clear(&bytes);
}

void zip_folder(const char *folder_path, const char *zip_path)
{
    struct error error = {0};
    struct folder *folder = folder_open_directory(folder_path, &error);
    zip_t *zip = zip_open(zip_path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    assert_non_null(zip);
    ARRAY_EACH (const struct folder_file, file, &folder->files) {
        char *path = string_printf("%s/%s", folder_path, file->path);
        char *companion = string_printf("__MACOSX/%s", path);
        assert_true(zip_file_add(zip, path, zip_source_file(zip, path, 0, -1), 0) >= 0);
        assert_true(zip_file_add(zip, companion, zip_source_buffer(zip, "junk", 4, 0), 0) >= 0);
        free(companion);
        free(path);
    }
    assert_int_equal(zip_close(zip), 0);
    folder_close(folder);
}

static plist_t console_line(struct keyed_fixture *form, const char *message, uint64_t stamp)
{
    return KEYED_POSITIONAL(form, KEYED_OBJECT(form, "_logMessage", plist_new_string(message),
                                               "_pid", plist_new_uint(FIXTURE_PID),
                                               "_nanoTimestamp", plist_new_uint(stamp)));
}

void fixture_form_of_remarks(const char *bundle)
{
    const uint64_t start_ns = UINT64_C(1700000000) * NS_PER_S;
    struct keyed_fixture form;
    keyed_fixture_init(&form);
    plist_t flag = KEYED_POSITIONAL(&form,
                                    KEYED_OBJECT(&form, "_name", plist_new_string("Sleep"),
                                                 "_summary", plist_new_string("Lid closed")),
                                    KEYED_OBJECT(&form, "_nanoTimestamp", plist_new_uint(42)));
    plist_t log =
        KEYED_ARRAY(&form, console_line(&form, "dated\n", start_ns + 7),
                    console_line(&form, "ticked", 1003), console_line(&form, "early", 999));
    plist_t clock = KEYED_DICTIONARY(
        &form, plist_new_string("DEVICE"),
        KEYED_ARRAY(&form, plist_new_uint(1000), plist_new_uint(125), plist_new_uint(3)));
    plist_t run = KEYED_OBJECT(&form, "startTime", plist_new_uint(start_ns), "flagList",
                               KEYED_ARRAY(&form, flag), "log", log, "mach_time_info", clock);
    struct buffer bytes = {0};
    KEYED_FINISH(&form, &bytes, "com.apple.xray.run.data",
                 KEYED_OBJECT(&form, "$0", KEYED_ARRAY(&form, plist_new_uint(1)), "$1",
                              KEYED_DICTIONARY(&form, plist_new_uint(1), run)));
    char *path = string_printf("%s/form.template", bundle);
    write_file(path, buffer_text(&bytes));
    free(path);
    buffer_clear(&bytes);
}
