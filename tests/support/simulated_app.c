#include "tests/support/simulated_app.h"

#include "core/base/bytes.h"
#include "import/symbols/binary/macho.h"
#include "tests/support/macho_writer.h"

#include <inttypes.h>
#include <sys/stat.h>

#define EVENT_POLL 0x040C0398
#define PATH_ID 0x70AC0002

void app_announce_image(struct capture *script, const char *path, const uint8_t *uuid,
                        uint64_t address)
{
    capture_emit_string(script, PATH_ID, path);
    EMIT(script, 0x1F050000, load_le64(uuid), load_le64(uuid + 8), address);
    EMIT(script, 0x1F050004, 0, PATH_ID);
    capture_emit_string(script, PATH_ID, "");
}

static void add_user_stack(struct capture *script, const struct app_stack *stack)
{
    EMIT(script, 0x25000000 | FUNCTION_START, 0x8);
    EMIT(script, 0x25020018, 0x5, stack->count);
    for (size_t i = 0; i < stack->count; i += ARGUMENT_COUNT)
        capture_emit(script, 0x25020010, stack->words + i);
    EMIT(script, 0x25000000 | FUNCTION_END, 0x8);
}

void app_sample(struct capture *script, int pid, struct app_stack stack)
{
    EMIT(script, 0x25030000, 0, 0, SIMULATED_TICKS_PER_MS, 1);
    EMIT(script, 0x25030008 | FUNCTION_START, 0);
    EMIT(script, 0x25000000 | FUNCTION_START, 0x9, 1, 0, 0x1);
    EMIT(script, 0x25010004, (uint64_t)pid, script->tid, 0, 0x1);
    EMIT(script, 0x25000000 | FUNCTION_END, 0x9);
    add_user_stack(script, &stack);
}

void app_wait(struct capture *script, int pid, uint64_t duration_ticks, struct app_stack stack)
{
    const uint64_t tid = script->tid;
    EMIT(script, EVENT_POLL | FUNCTION_START, 0);
    EMIT(script, 0x0140003C, 0);
    EMIT(script, 0x01400000, 0, DAEMON_TID, 31, 31);
    capture_at(script, script->tick - 2 + duration_ticks, DAEMON_TID, script->cpu);
    EMIT(script, 0x01050000 | FUNCTION_START, 0, 0, 1, 2);
    EMIT(script, 0x01400018, tid, 31, 1);
    EMIT(script, 0x01050000 | FUNCTION_END, 0);
    EMIT(script, 0x01400000, 1, tid, 31, 31);
    script->tid = tid;
    EMIT(script, 0x01400080, DAEMON_TID, 0, 0x4);
    EMIT(script, SCRIPT_ON_CPU, 0);
    EMIT(script, EVENT_POLL | FUNCTION_END, 0, 0, 0, (uint64_t)pid);
    EMIT(script, SCRIPT_PENDED_STACK, 0);
    add_user_stack(script, &stack);
}

/* ---- The shared cache ---- */

#define MAX_MEMBERS 4

static void put(struct buffer *file, size_t offset, uint64_t number, size_t width)
{
    for (size_t i = 0; i < width && offset + i < file->length; i++, number >>= 8)
        file->data[offset + i] = (char)number;
}

/* The file begins as a copy of an image, so that the offsets of its tables stay right. Its mappings
 * come where the header ends. */
static void begin_cache_file(struct buffer *file, struct text macho, uint8_t uuid_byte,
                             size_t header_bytes, size_t mapping_count)
{
    buffer_add(file, macho);
    memset(file->data, 0, header_bytes + 32 * mapping_count);
    memcpy(file->data, "dyld_v1  arm64e", 16);
    put(file, 16, header_bytes, 4);
    put(file, 20, mapping_count, 4);
    put(file, 88, uuid_byte, 1);
}

static void put_mapping(struct buffer *file, size_t at, uint64_t address, struct extent extent)
{
    put(file, at, address, 8);
    put(file, at + 8, extent.size_bytes, 8);
    put(file, at + 16, extent.offset, 8);
}

void app_write_cache(struct simulation *mac, uint8_t uuid_byte, const struct cache_member *members,
                     size_t count, bool is_old)
{
    static const char *const folders[] = {"nowhere", CACHE_FOLDER, NULL};
    const size_t header_bytes = is_old ? 456 : 464;
    struct buffer files[MAX_MEMBERS] = {0}, *first = files, images = {0}, subcaches = {0};
    assert_in_range(count, 1, MAX_MEMBERS);
    for (size_t i = 0; i < count; i++) {
        const struct text macho = members[i].macho;
        struct object object;
        assert_true(macho_read_head(macho, &object));
        ARRAY_CLEAR(&object.sections);
        begin_cache_file(&files[i], macho, (uint8_t)(uuid_byte + i), header_bytes,
                         i ? 1 : count + 1);
        put_mapping(&files[i], header_bytes, object.tables_address,
                    (struct extent){object.tables_offset, macho.length - object.tables_offset});
        put_mapping(first, header_bytes + 32 * (i + 1), object.load_address,
                    (struct extent){first->length, object.tables_offset});
        buffer_add(first, (struct text){macho.data, object.tables_offset});
        buffer_add(&images, KEY_OF(object.uuid));
        add_little(&images, object.load_address, 8);
        add_little(&images, object.tables_address - object.load_address, 4);
        add_little(&images, first->length, 4);
        buffer_add(first, (struct text){members[i].path, strlen(members[i].path) + 1});
        if (!i)
            continue;
        const struct label suffix = label_printf(is_old ? ".%zu" : ".%02zu.dyldlinkedit", i);
        add_little(&subcaches, uuid_byte + i, UUID_BYTES + 8);
        buffer_add_string(&subcaches, is_old ? "" : suffix.text);
        add_little(&subcaches, 0, is_old ? 0 : 32 - strlen(suffix.text));
        char *path = string_printf(CACHE_PATH "%s", suffix.text);
        write_file(path, buffer_text(&files[i]));
        free(path);
        buffer_clear(&files[i]);
    }
    put(first, 136, first->length, 8);
    put(first, 144, count, 8);
    buffer_add(first, buffer_text(&images));
    put(first, 392, first->length, 4);
    put(first, 396, count - 1, 4);
    buffer_add(first, buffer_text(&subcaches));
    write_file(CACHE_PATH, buffer_text(first));
    buffer_clear(first);
    buffer_clear(&images);
    buffer_clear(&subcaches);
    mac->kernel.cache_folders = folders;
}

/* ---- The log ---- */

void app_write_log(struct simulation *mac, const char *script)
{
    char *content = string_printf("#!/bin/sh\n%s", script);
    unlink("log");
    write_file("log", text_of(content));
    free(content);
    assert_int_equal(chmod("log", 0755), 0);
    mac->kernel.log_program = "./log";
}

void app_add_event(struct buffer *out, struct app_event event)
{
    if (event.type)
        buffer_printf(out,
                      "{\"eventType\":\"signpostEvent\",\"signpostType\":\"%s\",\"signpostID\":%d,"
                      "\"signpostScope\":\"process\",\"signpostName\":\"%s\",",
                      event.type, event.id, event.name);
    else
        buffer_printf(out, "{\"eventType\":\"logEvent\",\"messageType\":\"%s\",", event.name);
    buffer_printf(out,
                  "\"subsystem\":\"org.example\",\"category\":\"PointsOfInterest\",\"source\":null,"
                  "\"processID\":%d,\"threadID\":%d,\"machTimestamp\":%" PRIu64
                  ",\"eventMessage\":",
                  event.pid, event.tid, event.tick);
    buffer_add_json_string(out, text_of(event.message ? event.message : ""));
    buffer_add_string(out, "}\n");
}
