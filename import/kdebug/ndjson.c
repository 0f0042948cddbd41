/* The output of `ktrace trace --ndjson`, as other programs that parse it describe it:
 *
 *   {"timestampns":"1200","debugid":67895309,"args":["3","0","0","0"],"threadid":"771",
 *    "eventname":"BSC_read"} */
#include "import/common/io/lines.h"
#include "import/common/json/reader.h"
#include "import/kdebug/layout.h"

#include <inttypes.h>

enum record_key {
    KEY_TIME,
    KEY_DEBUGID,
    KEY_CPU,
    KEY_THREAD,
    KEY_ARGS,
    KEY_NAME,
    KEY_LIMIT,
};

static const struct text keys[KEY_LIMIT + 1] = {
    [KEY_TIME] = JSON_KEY("timestampns"), [KEY_DEBUGID] = JSON_KEY("debugid"),
    [KEY_CPU] = JSON_KEY("cpuid"),        [KEY_THREAD] = JSON_KEY("threadid"),
    [KEY_ARGS] = JSON_KEY("args"),        [KEY_NAME] = JSON_KEY("eventname"),
};

bool ndjson_probe(struct text head)
{
    struct text rest = text_trim(head), line;
    return text_starts_with(rest, "{") && lines_take(&rest, &line) &&
           text_contains(line, TEXT("\"debugid\"")) && text_contains(line, TEXT("\"timestampns\""));
}

/* Numbers that may pass 2^53 are written as strings. */
static bool number_in(struct json value, uint64_t *number)
{
    return text_to_uint(json_word(value), number);
}

static bool parse_record(const struct json *members, struct record *record)
{
    const struct json thread = members[KEY_THREAD], args = members[KEY_ARGS];
    uint64_t debugid, cpu;
    if (!number_in(members[KEY_TIME], &record->tick) ||
        !number_in(members[KEY_DEBUGID], &debugid) || debugid > UINT32_MAX ||
        (json_exists(thread) && !number_in(thread, &record->tid)) ||
        (json_exists(args) && args.type != JSON_ARRAY))
        return false;
    record->debugid = (uint32_t)debugid;
    record->cpu = number_in(members[KEY_CPU], &cpu) && cpu <= INT32_MAX ? (int32_t)cpu : NO_CPU;
    size_t count = 0;
    JSON_EACH (argument, args)
        if (count < ARGUMENT_COUNT && !number_in(argument, &record->args[count++]))
            return false;
    return true;
}

static void pass_on_name(struct container *container, uint32_t debugid, struct text name)
{
    if (!container->sink.codes || !name.length || memchr(name.data, '\n', name.length))
        return;
    char *line = string_printf("%" PRIx32 " %.*s", debugid, TEXT_ARGS(name));
    container->sink.codes(container->sink.context, text_of(line));
    free(line);
}

void ndjson_read(struct container *container)
{
    static const struct json_section sections[] = {{"records", keys}, {NULL}};
    container->format = "ktrace --ndjson";
    container->is_64_bit = true;
    container_set_timebase(container, 1, 1);
    struct json_reader reader = {container->source, container->writer, .sections = sections};
    for (struct json_item item; json_next(&reader, &item);) {
        struct record record = {0};
        if (!parse_record(item.members, &record)) {
            json_reject(&reader, "lacks a number that a kdebug record has");
            continue;
        }
        pass_on_name(container, record.debugid, json_text(item.members[KEY_NAME]));
        container->record_count++;
        container->record_offset = reader.place.offset;
        container->sink.record(container->sink.context, &record);
        container->offset = reader.place.end_offset;
    }
    if (json_finish(&reader, &container->error) && !container->record_count)
        error_set(&container->error,
                  "no line is a JSON object with whole numbers for "
                  "`timestampns` and `debugid`, as `ktrace trace --ndjson` writes");
}
