/* Puts the recorder's messages together, and hands each to the part that understands it. */
#include "import/kdebug/machine.h"

static struct partial_message *partial_of(struct machine *machine, const struct record *record)
{
    const uint32_t kind = (debugid_event(record->debugid) - EVENT_FOUND_IMAGE) / 4;
    return kind < MESSAGE_KIND_COUNT ? &machine->messages[kind] : NULL;
}

static void warn_of_damage(struct machine *machine)
{
    writer_warn_of_loss(
        machine->writer, "recorder-message-damaged",
        "names or signposts from the recorder are cut short or damaged, and were left out");
}

/* Gives the message with its last record, and NULL before. */
static const struct recorder_message *assemble(struct machine *machine, const struct record *record)
{
    struct partial_message *partial = partial_of(machine, record);
    struct buffer *bytes = &partial->bytes;
    if (record->debugid & FUNCTION_START) {
        if (partial->is.event)
            warn_of_damage(machine);
        partial->is.event = debugid_event(record->debugid);
        partial->length = record->args[0];
        memcpy(partial->is.numbers, record->args + 1, sizeof partial->is.numbers);
        buffer_truncate(bytes, 0);
    } else if (partial->is.event && bytes->length < MAX_MESSAGE_BYTES) {
        buffer_add(bytes, KEY_OF(record->args));
    }
    if (!(record->debugid & FUNCTION_END))
        return NULL;

    machine->message = partial->is;
    partial->is.event = 0;
    if (!machine->message.event || partial->length > bytes->length ||
        bytes->length - partial->length >= sizeof record->args) {
        warn_of_damage(machine);
        return NULL;
    }
    machine->message.bytes = (struct text){buffer_string(bytes), (size_t)partial->length};
    return &machine->message;
}

/* A name is true at any time, so it is taken as soon as it is seen. */
static bool is_name(const struct record *record)
{
    const uint32_t event = debugid_event(record->debugid);
    return event == EVENT_FUNCTION || event == EVENT_INSTRUCTION;
}

bool messages_foresee(struct machine *machine, const struct record *record)
{
    const struct recorder_message *message = is_name(record) ? assemble(machine, record) : NULL;
    if (!message || sent_names_add(&machine->names, message))
        return true;
    writer_warn(machine->writer, "recorder-names-late",
                "the recorder named some addresses so late that their first samples have no name");
    return false;
}

static void add_found_image(struct machine *machine, const struct recorder_message *message)
{
    if (message->bytes.length < UUID_BYTES) {
        warn_of_damage(machine);
        return;
    }
    struct loaded_image image = {
        .address = message->numbers[1],
        .path = writer_name(machine->writer, text_skip(message->bytes, UUID_BYTES)),
        .has_uuid = message->numbers[2],
    };
    memcpy(image.uuid, message->bytes.data, UUID_BYTES);
    dyld_add_image(machine, (int64_t)message->numbers[0], &image);
}

bool messages_step(struct machine *machine, const struct record *record)
{
    if (!partial_of(machine, record))
        return false;
    const struct recorder_message *message = is_name(record) ? NULL : assemble(machine, record);
    if (!message)
        return true;
    if (message->event == EVENT_FOUND_IMAGE)
        add_found_image(machine, message);
    else if (message->event == EVENT_LOG)
        log_events_add(machine, message, record->tick);
    else
        writer_warn(machine->writer,
                    message->numbers[0] == TROUBLE_WITH_LOG ? "recorder-log" : "recorder-names",
                    "%.*s", TEXT_ARGS(message->bytes));
    return true;
}

void messages_clear(struct machine *machine)
{
    for (size_t i = 0; i < MESSAGE_KIND_COUNT; i++)
        buffer_clear(&machine->messages[i].bytes);
}
