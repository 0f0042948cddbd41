/* The names, details and fields of rows, and the lanes of events that have no meaning here. */
#include "import/kdebug/machine.h"

#include <inttypes.h>

#define MAX_REMEMBERED_NAMES 65536

static const struct {
    const char *word, *title;
} classes[CLASS_COUNT] = {
    [1] = {"mach", "Mach"},     [2] = {"network", "Network"}, [3] = {"file-system", "File system"},
    [4] = {"bsd", "BSD"},       [5] = {"iokit", "IOKit"},     [6] = {"drivers", "Drivers"},
    [7] = {"trace", "Tracing"}, [31] = {"dyld", "dyld"},      [33] = {"apps", "Apps"},
    [37] = {"kperf", "kperf"},
};

string_id constant_name(struct machine *machine, const char *name)
{
    return writer_name(machine->writer, text_of(name));
}

struct text code_name(const struct machine *machine, uint32_t event)
{
    const struct text name = codes_name(&machine->user_codes, event);
    return name.data ? name : codes_name(&machine->codes, event);
}

string_id event_name(struct machine *machine, uint32_t event)
{
    string_id id = map_get(&machine->name_of_event, event);
    if (id)
        return id;
    const struct text name = code_name(machine, event);
    if (name.data) {
        const bool is_call = text_starts_with(name, "BSC_") || text_starts_with(name, "MSC_");
        id = writer_name(machine->writer, text_skip(name, is_call ? 4 : 0));
    } else if (machine->name_of_event.count < MAX_REMEMBERED_NAMES) {
        id = constant_name(machine, label_printf("0x%08" PRIx32, event).text);
    } else {
        return writer_text(machine->writer, text_of(label_printf("0x%08" PRIx32, event).text));
    }
    map_put(&machine->name_of_event, event, id);
    return id;
}

/* By hand, since printf would take most of the time of a system call's row. */
void add_hex(struct buffer *out, uint64_t number)
{
    char digits[18];
    size_t first = sizeof digits;
    do
        digits[--first] = "0123456789abcdef"[number % 16];
    while (number /= 16);
    digits[--first] = 'x';
    digits[--first] = '0';
    buffer_add(out, (struct text){digits + first, sizeof digits - first});
}

void add_arguments(struct buffer *out, const uint64_t *args)
{
    for (size_t i = 0; i < ARGUMENT_COUNT; i++) {
        buffer_add(out, i ? TEXT(", ") : TEXT("("));
        add_hex(out, args[i]);
    }
    buffer_add_char(out, ')');
}

void add_field(struct machine *machine, const char *key, int64_t value)
{
    struct buffer *json = &machine->fields;
    buffer_add(json, json->length ? TEXT(",\"") : TEXT("{\""));
    buffer_add_string(json, key);
    buffer_add(json, TEXT("\":"));
    buffer_add_int(json, value);
}

void store_description(struct machine *machine, struct interval *row)
{
    if (machine->detail.length)
        row->detail = writer_text(machine->writer, buffer_text(&machine->detail));
    if (machine->fields.length) {
        buffer_add_char(&machine->fields, '}');
        row->fields = writer_text(machine->writer, buffer_text(&machine->fields));
    }
    buffer_truncate(&machine->detail, 0);
    buffer_truncate(&machine->fields, 0);
}

event_id write_described(struct machine *machine, const struct interval_kind *kind,
                         struct interval *row)
{
    store_description(machine, row);
    return writer_add_interval(machine->writer, kind, row);
}

const struct interval_kind *generic_kind(struct machine *machine, uint32_t class)
{
    struct interval_kind *kind = &machine->kinds.generic[class];
    if (kind->name)
        return kind;
    const struct label word = label_printf("%" PRIu32, class);
    const struct label title = label_printf("class %" PRIu32, class);
    const bool is_known = classes[class].word != NULL;
    kind->name = constant_name(
        machine, label_printf("kdebug-%s", is_known ? classes[class].word : word.text).text);
    kind->title = constant_name(
        machine, label_printf("kdebug: %s", is_known ? classes[class].title : title.text).text);
    kind->placement = PLACE_GENERIC;
    return kind;
}

const struct interval_kind *describe_generic(struct machine *machine, const struct span *span,
                                             const struct record *end, struct interval *row)
{
    row->name = event_name(machine, span->event);
    add_arguments(&machine->detail, span->args);
    if (end) {
        buffer_add(&machine->detail, TEXT(" to "));
        add_arguments(&machine->detail, end->args);
    }
    add_field(machine, "event", span->event);
    return generic_kind(machine, debugid_class(span->event));
}
