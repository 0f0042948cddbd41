/* The output of `ktrace trace --ndjson`, as other programs that parse it describe it:
 *
 *   {"timestampns":"1200","debugid":67895309,"args":["3","0","0","0"],"threadid":"771",
 *    "eventname":"BSC_read"} */
#include "import/kdebug/layout.h"

#include <inttypes.h>
#include <json-c/json.h>

#define MAX_LINE_BYTES (1 << 20)

bool ndjson_probe(struct text head)
{
    struct text line = text_trim(head);
    if (!text_starts_with(line, "{"))
        return false;
    const char *end = memchr(line.data, '\n', line.length);
    line.length = end ? (size_t)(end - line.data) : line.length;
    return text_contains(line, TEXT("\"debugid\"")) && text_contains(line, TEXT("\"timestampns\""));
}

void ndjson_begin(struct container *container)
{
    container->format = "ktrace --ndjson";
    container->is_64_bit = true;
    container_set_timebase(container, 1, 1);
    container->json = json_tokener_new();
    if (!container->json)
        error_set(&container->error, "out of memory");
}

static struct text text_in(struct json_object *value)
{
    if (!json_object_is_type(value, json_type_string))
        return NO_TEXT;
    return (struct text){json_object_get_string(value), (size_t)json_object_get_string_len(value)};
}

/* Numbers that may pass 2^53 are written as strings. */
static bool number_in(struct json_object *value, uint64_t *number)
{
    return value && text_to_uint(text_of(json_object_get_string(value)), number);
}

static struct json_object *member(struct json_object *object, const char *key)
{
    struct json_object *value = NULL;
    json_object_object_get_ex(object, key, &value);
    return value;
}

static bool parse_record(struct json_object *object, struct record *record)
{
    uint64_t debugid, cpu;
    if (!number_in(member(object, "timestampns"), &record->tick) ||
        !number_in(member(object, "debugid"), &debugid) || debugid > UINT32_MAX)
        return false;
    record->debugid = (uint32_t)debugid;
    record->cpu =
        number_in(member(object, "cpuid"), &cpu) && cpu <= INT32_MAX ? (int32_t)cpu : NO_CPU;

    struct json_object *thread = member(object, "threadid"), *args = member(object, "args");
    if ((thread && !number_in(thread, &record->tid)) ||
        (args && !json_object_is_type(args, json_type_array)))
        return false;
    for (size_t i = 0; args && i < ARGUMENT_COUNT && i < json_object_array_length(args); i++)
        if (!number_in(json_object_array_get_idx(args, i), &record->args[i]))
            return false;
    return true;
}

static void pass_on_name(struct container *container, uint32_t debugid, struct text name)
{
    if (!name.length || memchr(name.data, '\n', name.length))
        return;
    char *entry = string_printf("%" PRIx32 " %.*s", debugid, TEXT_ARGS(name));
    container->sink.codes(container->sink.context, text_of(entry));
    free(entry);
}

static void read_line(struct container *container, struct text line)
{
    container->line_number++;
    line = text_trim(line);
    if (!line.length)
        return;
    json_tokener_reset(container->json);
    struct json_object *object =
        json_tokener_parse_ex(container->json, line.data, (int)line.length);
    struct record record = {0};
    if (json_tokener_get_parse_end(container->json) == line.length &&
        parse_record(object, &record)) {
        pass_on_name(container, record.debugid, text_in(member(object, "eventname")));
        container->record_count++;
        container->sink.record(container->sink.context, &record);
    } else {
        writer_warn(container->writer, "kdebug-bad-line",
                    "lines that are not whole events were dropped, the first being line %" PRIu64,
                    container->line_number);
    }
    json_object_put(object);
}

size_t ndjson_read(struct container *container, struct text bytes, bool has_ended)
{
    const char *end = bytes.length ? memchr(bytes.data, '\n', bytes.length) : NULL;
    const size_t length = end ? (size_t)(end - bytes.data) : bytes.length;
    if (length > MAX_LINE_BYTES) {
        error_set(&container->error,
                  "line %" PRIu64 " passes the limit of %d MiB, so it is no event",
                  container->line_number + 1, MAX_LINE_BYTES >> 20);
        return 0;
    }
    if (!end && !(has_ended && length))
        return 0;
    read_line(container, (struct text){bytes.data, length});
    return length + (end != NULL);
}

void ndjson_clear(struct container *container)
{
    if (container->json)
        json_tokener_free(container->json);
    container->json = NULL;
}
