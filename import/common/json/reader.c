#include "import/common/json/reader.h"

#include "core/base/arith.h"
#include "core/base/spelt.h"
#include "core/base/units.h"
#include "import/common/json/extent.h"

#include <inttypes.h>

#define READ_BYTES ((size_t)256 << 10)

/* What is parsed before it is known to end. Damage could waste that work on every line. */
#define HOPEFUL_BYTES ((size_t)4 << 10)

#define END_OF_INPUT (-1)

static struct text unread(const struct json_reader *reader)
{
    return (struct text){buffer_string(&reader->block) + reader->taken,
                         reader->block.length - reader->taken};
}

static void take(struct json_reader *reader, size_t count)
{
    const char *at = unread(reader).data, *const end = at + count;
    for (; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        reader->lines_taken++;
    reader->taken += count;
}

/* Moves what is left to the front, and reads more after it. */
static bool refill(struct json_reader *reader)
{
    struct buffer *block = &reader->block;
    if (reader->taken) {
        memmove(block->data, block->data + reader->taken, block->length - reader->taken);
        buffer_truncate(block, block->length - reader->taken);
        reader->block_offset += reader->taken;
        reader->taken = 0;
    }
    if (error_is_set(&reader->error) ||
        !writer_progress(reader->writer, "Reading events", source_fraction(reader->source),
                         &reader->error))
        return false;
    const size_t count =
        source_read_some(reader->source, buffer_reserve(block, READ_BYTES), READ_BYTES);
    buffer_advance(block, count);
    return count > 0;
}

static int peek(struct json_reader *reader)
{
    return unread(reader).length || refill(reader) ? (uint8_t)unread(reader).data[0] : END_OF_INPUT;
}

static void take_peeked(struct json_reader *reader)
{
    reader->lines_taken += reader->block.data[reader->taken++] == '\n';
}

static int peek_past_spaces(struct json_reader *reader)
{
    while (json_is_space(peek(reader)))
        take_peeked(reader);
    return peek(reader);
}

static void warn_at_item(struct json_reader *reader, const char *name, const char *what,
                         const char *cause)
{
    writer_warn(reader->writer, name,
                "%s were left out, the first being item %" PRId64 " at line %" PRId64 ": it %s",
                what, reader->item_count, reader->item_line, cause);
}

void json_reject(struct json_reader *reader, const char *cause)
{
    warn_at_item(reader, "json-bad-event", "events that cannot be read", cause);
}

/* Goes to where an event may begin: the next line, or a brace after a comma or another's end. */
static void skip_damage(struct json_reader *reader)
{
    reader->is_lost = true;
    for (int previous = 0, next; (next = peek(reader)) != END_OF_INPUT; take_peeked(reader)) {
        if (next == '\n' || (next == '{' && (previous == ',' || previous == '}')))
            return;
        previous = json_is_space(next) ? previous : next;
    }
}

static bool is_too_large(const struct json_reader *reader, const struct json_extent *extent)
{
    return extent->forgotten_bytes + extent->length > reader->max_value_bytes;
}

/* Reads until the value that comes next is whole or is known to be damaged. What is too large is
 * taken on the way, so that it is never held. */
static void measure(struct json_reader *reader, struct json_extent *extent)
{
    json_extent_init(extent);
    while (!json_extent_scan(extent, unread(reader))) {
        if (is_too_large(reader, extent) && extent->restart) {
            extent->verdict = JSON_BROKEN;
            return;
        }
        if (is_too_large(reader, extent))
            take(reader, json_extent_forget(extent));
        if (!refill(reader))
            return;
    }
}

static void note_repairs(struct json_reader *reader)
{
    if (reader->parser.is_repaired)
        writer_report(reader->writer, SEVERITY_NOTE, "json-repaired", 1,
                      "lone backslashes, inf and nan were read as they were meant, the first in "
                      "item %" PRId64 " at line %" PRId64,
                      reader->item_count, reader->item_line);
}

static bool read_measured(struct json_reader *reader, const struct json_extent *extent,
                          bool is_counted)
{
    const struct text text = {unread(reader).data, extent->length};
    take(reader, text.length);
    if (is_too_large(reader, extent)) {
        warn_at_item(
            reader, "json-too-large", "values too large to parse",
            label_printf("passes the limit of %zu MiB", reader->max_value_bytes >> 20).text);
        return false;
    }
    const bool is_parsed = json_parse(&reader->parser, text, &reader->value);
    if (is_parsed)
        note_repairs(reader);
    else if (is_counted)
        json_reject(reader, "is not valid JSON");
    return is_parsed;
}

/* Nearly every event is sound and lies whole in the block, and so need not be measured first. */
static bool read_at_once(struct json_reader *reader)
{
    const struct text text = unread(reader);
    if (text.data[0] != '{')
        return false;
    const size_t length = json_parse_first(
        &reader->parser, (struct text){text.data, MIN(text.length, HOPEFUL_BYTES)}, &reader->value);
    if (!length || reader->parser.depth > MAX_JSON_DEPTH)
        return false;
    take(reader, length);
    note_repairs(reader);
    return true;
}

/* Takes the next value. If that is sound it becomes `reader->value`; otherwise it is counted. */
static bool read_value(struct json_reader *reader, bool is_counted)
{
    if (read_at_once(reader))
        return true;
    struct json_extent extent;
    measure(reader, &extent);
    if (extent.verdict == JSON_WHOLE)
        return read_measured(reader, &extent, is_counted);
    if (extent.verdict == JSON_INCOMPLETE && !extent.restart)
        warn_at_item(reader, "json-cut-short", "unfinished events", "is where the input ends");
    else if (extent.is_too_deep)
        warn_at_item(reader, "json-too-deep", "values too deep to parse",
                     "nests deeper than the limit of " SPELT(MAX_JSON_DEPTH));
    else if (is_counted)
        json_reject(reader, "is not valid JSON");
    take(reader, extent.restart ? extent.restart : extent.length);
    if (!extent.restart && extent.verdict != JSON_INTERRUPTED)
        skip_damage(reader);
    return false;
}

static void set_section(struct json_reader *reader, const struct json_section *section)
{
    reader->section = section;
    memset(reader->keys_by_initial, 0, sizeof reader->keys_by_initial);
    size_t count = 0;
    for (const struct text *key = section->wanted_keys; key && key->data; key++)
        reader->keys_by_initial[(uint8_t)key->data[0]] |= 1U << count++;
    reader->key_count = count;
}

static bool enter_section(struct json_reader *reader)
{
    for (const struct json_section *section = reader->sections; section->key; section++) {
        if (text_is(buffer_text(&reader->key), section->key) &&
            peek(reader) == (section->wanted_keys ? '[' : '{')) {
            take_peeked(reader);
            set_section(reader, section);
            reader->is_in_section = true;
            reader->is_lost = false;
            return true;
        }
    }
    return false;
}

static void note_damage(struct json_reader *reader)
{
    if (!reader->is_lost)
        json_reject(reader, "is not a JSON object");
    reader->is_lost = true;
}

static bool read_member(struct json_reader *reader, struct json_item *item)
{
    if (!read_value(reader, !reader->is_lost))
        return false;
    buffer_truncate(&reader->key, 0);
    buffer_add(&reader->key, json_text(reader->value));
    if (peek_past_spaces(reader) != ':') {
        note_damage(reader);
        return false;
    }
    take_peeked(reader);
    if (peek_past_spaces(reader) == END_OF_INPUT)
        return false;
    const bool is_outer = reader->is_wrapped && !reader->is_in_section;
    if ((is_outer || (reader->is_wrapped && reader->is_lost)) && enter_section(reader))
        return false;
    const bool is_in_place = is_outer || !reader->section->wanted_keys;
    if (!is_in_place)
        note_damage(reader);
    if (!read_value(reader, is_in_place) || !is_in_place)
        return false;
    *item = (struct json_item){is_outer ? NULL : reader->section, .key = buffer_text(&reader->key),
                               .value = reader->value};
    return true;
}

/* Keys are too short for memcmp() to pay. */
static bool is_same_key(struct text a, struct text b)
{
    size_t same = 0;
    while (a.length == b.length && same < a.length && a.data[same] == b.data[same])
        same++;
    return same == a.length;
}

static void pick_members(struct json_reader *reader)
{
    memset(reader->members, 0, reader->key_count * sizeof *reader->members);
    JSON_EACH_MEMBER (member, reader->value) {
        uint32_t candidates =
            member.key.length ? reader->keys_by_initial[(uint8_t)*member.key.data] : 0;
        for (; candidates; candidates &= candidates - 1) {
            const int position = __builtin_ctz(candidates);
            if (is_same_key(member.key, reader->section->wanted_keys[position]))
                reader->members[position] = member.value;
        }
    }
}

static bool read_event(struct json_reader *reader, struct json_item *item)
{
    if (!read_value(reader, true))
        return false;
    reader->is_lost = false;
    pick_members(reader);
    *item = (struct json_item){reader->section, reader->value, reader->members};
    return true;
}

static void begin(struct json_reader *reader)
{
    if (!reader->max_value_bytes)
        reader->max_value_bytes = MAX_JSON_BYTES;
    set_section(reader, reader->sections);
    for (size_t i = 0; i < reader->preamble_bytes && peek(reader) != END_OF_INPUT; i++)
        take_peeked(reader);
}

/* Whether the character only opens, parts or closes what holds the events. */
static bool take_punctuation(struct json_reader *reader, int next)
{
    const bool opens_outer = next == '{' && reader->is_wrapped && !reader->is_in_section;
    if (!opens_outer && next != ',' && next != '[' && next != ']' && next != '}')
        return false;
    take_peeked(reader);
    if (next != (reader->section->wanted_keys ? ']' : '}') || !reader->is_in_section)
        return true;
    /* After damage, the bracket may be that of an array within the event. */
    reader->is_in_section = reader->is_lost;
    return true;
}

bool json_next(struct json_reader *reader, struct json_item *item)
{
    if (!reader->section)
        begin(reader);
    for (int next; (next = peek_past_spaces(reader)) != END_OF_INPUT;) {
        if (error_is_set(&reader->error))
            return false;
        if (take_punctuation(reader, next))
            continue;
        reader->item_offset = reader->block_offset + reader->taken;
        reader->item_line = reader->lines_taken + 1;
        const bool is_outer = reader->is_wrapped && !reader->is_in_section;
        reader->item_count += next == '{' || !(reader->is_lost || is_outer);
        if (next == '{' ? read_event(reader, item) : next == '"' && read_member(reader, item))
            return true;
        if (next != '{' && next != '"') {
            json_reject(reader, "is not a JSON object");
            take_peeked(reader);
            skip_damage(reader);
        }
    }
    return false;
}

bool json_finish(struct json_reader *reader, struct error *error)
{
    buffer_clear(&reader->block);
    buffer_clear(&reader->key);
    json_parser_clear(&reader->parser);
    if (error_is_set(&reader->error))
        return FAIL(error, "%s", reader->error.message);
    if (source_failure(reader->source))
        writer_warn(reader->writer, "input-unreadable",
                    "the text after line %" PRId64 " cannot be read: %s", reader->lines_taken + 1,
                    source_failure(reader->source));
    else if (reader->is_in_section && !reader->is_lost)
        writer_warn(reader->writer, "json-unclosed",
                    "the input ends within \"%s\", at line %" PRId64 ", so more may be missing",
                    reader->section->key, reader->lines_taken + 1);
    return true;
}
