/* Turns an event's "args" into the texts that are stored. That is much of the work on an event and
 * needs no writer, so the reader has it done as it reads ahead. */
#include "import/chrome/chrome.h"

#define MAX_DETAIL_BYTES 1024
#define MAX_FIELDS_BYTES (MAX_TEXT_BYTES / 2)

/* What is prepared is this, and then the three texts. */
struct lengths {
    uint32_t description, fields, first_left_out;
    uint32_t left_out_count;
};

static uint32_t add_description(struct buffer *out, struct json args)
{
    const size_t start = out->length;
    json_describe(out, args);
    return (uint32_t)(out->length - start);
}

/* The category and the arguments, as one object. Text that the writer would cut is not JSON. */
static void add_fields(struct buffer *out, struct text category, struct json args, bool is_own,
                       struct lengths *lengths)
{
    const size_t start = out->length;
    struct text first_left_out = NO_TEXT;
    buffer_add_char(out, '{');
    if (category.length && !is_own && !json_has(args, "cat")) {
        buffer_add(out, TEXT("\"cat\":"));
        buffer_add_json_string(out, category);
    }
    JSON_EACH_MEMBER (member, args) {
        if (is_own && text_is(member.key, OWN_DETAIL_KEY))
            continue;
        const size_t length = out->length;
        json_add_member(out, member);
        if (out->length - start >= MAX_FIELDS_BYTES) {
            first_left_out = lengths->left_out_count++ ? first_left_out : member.key;
            buffer_truncate(out, length);
        }
    }
    if (out->length == start + 1)
        buffer_truncate(out, start);
    else
        buffer_add_char(out, '}');
    lengths->fields = (uint32_t)(out->length - start);
    lengths->first_left_out = (uint32_t)first_left_out.length;
    buffer_add(out, first_left_out);
}

void chrome_prepare_arguments(struct buffer *out, char phase, struct text category,
                              struct json args, bool is_own)
{
    /* An instant may be either, by its scope. */
    const bool may_be_slice = phase && strchr("XBEiI", phase);
    const bool may_be_signpost = phase && strchr("iIRbSeFnTp", phase);
    struct lengths lengths = {0};
    const size_t start = out->length;
    buffer_add(out, KEY_OF(lengths));
    if (may_be_signpost || (may_be_slice && !is_own))
        lengths.description = add_description(out, args);
    if (may_be_slice)
        add_fields(out, phase == 'E' ? NO_TEXT : category, args, is_own, &lengths);
    memcpy(out->data + start, &lengths, sizeof lengths);
}

static struct lengths lengths_of(const struct chrome_event *event)
{
    struct lengths lengths;
    memcpy(&lengths, event->prepared, sizeof lengths);
    return lengths;
}

static string_id store_description(struct chrome *chrome, const struct chrome_event *event,
                                   size_t most_bytes)
{
    struct text text = {event->prepared + sizeof(struct lengths), lengths_of(event).description};
    if (text.length > most_bytes) {
        while (most_bytes && (text.data[most_bytes] & 0xC0) == 0x80)
            most_bytes--;
        buffer_set(&chrome->text, (struct text){text.data, most_bytes});
        buffer_add_string(&chrome->text, "...");
        text = buffer_text(&chrome->text);
    }
    return text.length ? event_sorter_text(&chrome->sorter, text) : 0;
}

string_id chrome_detail_of(struct chrome *chrome, const struct chrome_event *event)
{
    return store_description(chrome, event, MAX_DETAIL_BYTES);
}

string_id chrome_message_of(struct chrome *chrome, const struct chrome_event *event)
{
    return store_description(chrome, event, MAX_TEXT_BYTES);
}

struct text chrome_fields_of(struct chrome *chrome, const struct chrome_event *event)
{
    const struct lengths lengths = lengths_of(event);
    const char *fields = event->prepared + sizeof lengths + lengths.description;
    if (lengths.left_out_count)
        writer_report(
            chrome->writer, SEVERITY_WARNING, "chrome-argument-too-long", lengths.left_out_count,
            "arguments past the limit of %d bytes were left out, the first being \"%.*s\"",
            MAX_FIELDS_BYTES, (int)lengths.first_left_out, fields + lengths.fields);
    return lengths.fields ? (struct text){fields, lengths.fields} : NO_TEXT;
}
