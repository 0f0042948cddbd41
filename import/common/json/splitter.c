#include "import/common/json/splitter.h"

#include "core/base/arith.h"
#include "import/common/json/extent.h"
#include "import/common/json/values.h"

#define READ_BYTES ((size_t)256 << 10)

/* What is parsed before it is known to end. Damage could waste that work on every line. */
#define HOPEFUL_BYTES ((size_t)4 << 10)

#define END_OF_INPUT (-1)

static struct text unread(const struct json_splitter *splitter)
{
    return (struct text){buffer_string(&splitter->batch.block) + splitter->taken,
                         splitter->batch.block.length - splitter->taken};
}

static void take(struct json_splitter *splitter, size_t count)
{
    const char *at = unread(splitter).data, *const end = at + count;
    for (; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        splitter->lines_taken++;
    splitter->taken += count;
}

void json_batch_reset(struct json_batch *batch)
{
    batch->entries.count = 0;
    buffer_truncate(&batch->keys, 0);
    json_parser_reset(&batch->parser, batch->block.length);
}

void json_batch_clear(struct json_batch *batch)
{
    ARRAY_CLEAR(&batch->entries);
    buffer_clear(&batch->block);
    buffer_clear(&batch->keys);
    json_parser_clear(&batch->parser);
}

void json_splitter_swap(struct json_splitter *splitter, struct json_batch *other)
{
    struct json_batch next = *other;
    buffer_truncate(&next.block, 0);
    buffer_add(&next.block, unread(splitter));
    json_batch_reset(&next);
    *other = splitter->batch;
    splitter->batch = next;
    splitter->block_offset += splitter->taken;
    splitter->taken = 0;
}

/* Moves what is left to the front, and reads more after it. */
static bool refill(struct json_splitter *splitter)
{
    if (splitter->has_stopped ||
        (splitter->has_stopped = !splitter->before_reading(splitter->context)))
        return false;
    struct buffer *block = &splitter->batch.block;
    buffer_drop_front(block, splitter->taken);
    splitter->block_offset += splitter->taken;
    splitter->taken = 0;
    const size_t count =
        source_read_some(splitter->source, buffer_reserve(block, READ_BYTES), READ_BYTES);
    buffer_advance(block, count);
    json_parser_reset(&splitter->batch.parser, block->length);
    return count > 0;
}

static inline int peek(struct json_splitter *splitter)
{
    return unread(splitter).length || refill(splitter) ? (uint8_t)unread(splitter).data[0]
                                                       : END_OF_INPUT;
}

static void take_peeked(struct json_splitter *splitter)
{
    splitter->lines_taken += splitter->batch.block.data[splitter->taken++] == '\n';
}

static int peek_past_spaces(struct json_splitter *splitter)
{
    int next;
    while (json_is_space(next = peek(splitter)))
        take_peeked(splitter);
    return next;
}

static struct json_entry *add_entry(struct json_splitter *splitter, enum json_finding finding)
{
    splitter->place.end_offset = splitter->block_offset + splitter->taken;
    ARRAY_PUSH(&splitter->batch.entries,
               (struct json_entry){finding, splitter->node, .section = splitter->section,
                                   splitter->place});
    return &splitter->batch.entries.items[splitter->batch.entries.count - 1];
}

/* Goes to where an event may begin: the next line, or a brace after a comma or another's end. */
static void skip_damage(struct json_splitter *splitter)
{
    splitter->is_lost = true;
    for (int previous = 0, next; (next = peek(splitter)) != END_OF_INPUT; take_peeked(splitter)) {
        if (next == '\n' || (next == '{' && (previous == ',' || previous == '}')))
            return;
        previous = json_is_space(next) ? previous : next;
    }
}

static bool is_too_large(const struct json_splitter *splitter, const struct json_extent *extent)
{
    return extent->forgotten_bytes + extent->length > splitter->max_value_bytes;
}

/* Reads until the value that comes next is whole or is known to be damaged. What is too large is
 * taken on the way, so that it is never held. */
static void measure(struct json_splitter *splitter, struct json_extent *extent)
{
    json_extent_init(extent);
    while (!json_extent_scan(extent, unread(splitter))) {
        if (is_too_large(splitter, extent) && extent->restart) {
            extent->verdict = JSON_BROKEN;
            return;
        }
        if (is_too_large(splitter, extent))
            take(splitter, json_extent_forget(extent));
        if (!refill(splitter))
            return;
    }
}

/* Returns the length of the value that the text begins with, or 0. */
static size_t parse(struct json_splitter *splitter, struct text text)
{
    splitter->node = (uint32_t)splitter->batch.parser.nodes.count;
    return json_parse_another(&splitter->batch.parser, text, MAX_JSON_DEPTH);
}

static bool note_any_repair(struct json_splitter *splitter)
{
    if (splitter->batch.parser.is_repaired)
        add_entry(splitter, JSON_FOUND_REPAIR);
    return true;
}

static bool read_measured(struct json_splitter *splitter, const struct json_extent *extent,
                          bool is_counted)
{
    const struct text text = {unread(splitter).data, extent->length};
    take(splitter, text.length);
    if (is_too_large(splitter, extent))
        add_entry(splitter, JSON_FOUND_TOO_LARGE);
    else if (parse(splitter, text) == text.length)
        return note_any_repair(splitter);
    else if (is_counted)
        add_entry(splitter, JSON_FOUND_INVALID);
    return false;
}

/* Nearly every event is sound and lies whole in the block, and so need not be measured first. */
static bool read_at_once(struct json_splitter *splitter)
{
    const struct text text = unread(splitter);
    if (text.data[0] != '{')
        return false;
    const size_t length =
        parse(splitter, (struct text){text.data, MIN(text.length, HOPEFUL_BYTES)});
    if (!length)
        return false;
    take(splitter, length);
    return note_any_repair(splitter);
}

/* Takes the next value. If that is sound it is at `splitter->node`; otherwise it is counted. */
static bool read_value(struct json_splitter *splitter, bool is_counted)
{
    if (read_at_once(splitter))
        return true;
    struct json_extent extent;
    measure(splitter, &extent);
    if (extent.verdict == JSON_WHOLE)
        return read_measured(splitter, &extent, is_counted);
    if (extent.verdict == JSON_INCOMPLETE && !extent.restart)
        add_entry(splitter, JSON_FOUND_CUT);
    else if (extent.is_too_deep)
        add_entry(splitter, JSON_FOUND_TOO_DEEP);
    else if (is_counted)
        add_entry(splitter, JSON_FOUND_INVALID);
    take(splitter, extent.restart ? extent.restart : extent.length);
    if (!extent.restart && extent.verdict != JSON_INTERRUPTED)
        skip_damage(splitter);
    return false;
}

static bool enter_section(struct json_splitter *splitter)
{
    for (const struct json_section *section = splitter->sections; section->key; section++) {
        if (text_is(buffer_text(&splitter->key), section->key) &&
            peek(splitter) == (section->wanted_keys ? '[' : '{')) {
            take_peeked(splitter);
            splitter->section = section;
            splitter->is_in_section = true;
            splitter->is_lost = false;
            return true;
        }
    }
    return false;
}

static void note_damage(struct json_splitter *splitter)
{
    if (!splitter->is_lost)
        add_entry(splitter, JSON_FOUND_NO_OBJECT);
    splitter->is_lost = true;
}

static void read_member(struct json_splitter *splitter)
{
    if (!read_value(splitter, !splitter->is_lost))
        return;
    buffer_truncate(&splitter->key, 0);
    buffer_add(&splitter->key, json_text(json_value_at(&splitter->batch.parser, splitter->node)));
    if (peek_past_spaces(splitter) != ':') {
        note_damage(splitter);
        return;
    }
    take_peeked(splitter);
    if (peek_past_spaces(splitter) == END_OF_INPUT)
        return;
    const bool is_outer = splitter->is_wrapped && !splitter->is_in_section;
    if ((is_outer || (splitter->is_wrapped && splitter->is_lost)) && enter_section(splitter))
        return;
    const bool is_in_place = is_outer || !splitter->section->wanted_keys;
    if (!is_in_place)
        note_damage(splitter);
    if (!read_value(splitter, is_in_place) || !is_in_place)
        return;
    struct json_entry *entry = add_entry(splitter, JSON_FOUND_MEMBER);
    entry->section = is_outer ? NULL : splitter->section;
    entry->key_offset = (uint32_t)splitter->batch.keys.length;
    entry->key_length = (uint32_t)splitter->key.length;
    buffer_add(&splitter->batch.keys, buffer_text(&splitter->key));
}

static void begin(struct json_splitter *splitter)
{
    splitter->section = splitter->sections;
    for (size_t i = 0; i < splitter->preamble_bytes && peek(splitter) != END_OF_INPUT; i++)
        take_peeked(splitter);
}

/* Whether the character only opens, parts or closes what holds the events. */
static bool take_punctuation(struct json_splitter *splitter, int next)
{
    const bool opens_outer = next == '{' && splitter->is_wrapped && !splitter->is_in_section;
    if (!opens_outer && next != ',' && next != '[' && next != ']' && next != '}')
        return false;
    take_peeked(splitter);
    if (next != (splitter->section->wanted_keys ? ']' : '}') || !splitter->is_in_section)
        return true;
    /* After damage, the bracket may be that of an array within the event. */
    splitter->is_in_section = splitter->is_lost;
    return true;
}

bool json_split(struct json_splitter *splitter)
{
    if (!splitter->section)
        begin(splitter);
    int next;
    while (take_punctuation(splitter, next = peek_past_spaces(splitter)))
        continue;
    if (next == END_OF_INPUT || splitter->has_stopped)
        return false;
    const bool is_outer = splitter->is_wrapped && !splitter->is_in_section;
    splitter->place.item += next == '{' || !(splitter->is_lost || is_outer);
    splitter->place.line = splitter->lines_taken + 1;
    splitter->place.offset = splitter->block_offset + splitter->taken;
    if (next == '"') {
        read_member(splitter);
    } else if (next != '{') {
        add_entry(splitter, JSON_FOUND_NO_OBJECT);
        take_peeked(splitter);
        skip_damage(splitter);
    } else if (read_value(splitter, true)) {
        splitter->is_lost = false;
        /* Among members, an object that has lost its key is no event. */
        add_entry(splitter, splitter->section->wanted_keys ? JSON_FOUND_EVENT : JSON_FOUND_INVALID);
    }
    return true;
}

void json_splitter_clear(struct json_splitter *splitter)
{
    json_batch_clear(&splitter->batch);
    buffer_clear(&splitter->key);
}
