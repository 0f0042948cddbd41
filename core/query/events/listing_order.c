/* Filtering, searching and sorting a listing. Text is looked at once for each distinct fact, and
 * from there on the work is on integers. */
#include "core/query/events/listing.h"

#include "core/base/arith.h"
#include "core/query/events/group_keys.h"

#include <ctype.h>

#define STEPS_PER_LOOKUP 8
#define MAX_SORTED_BYTES 200 /* texts that agree this far are ties */
#define EMPTY_KEY UINT64_MAX
#define SIGN_BIT (UINT64_C(1) << 63)

/* Set in a remembered word_set, to tell it from one not yet known. */
#define IS_KNOWN ((word_set)1 << MAX_FILTER_WORDS)

/* ---- Matching ---- */

struct row_matcher {
    struct listing *listing;
    const struct row_filter *filter;
    struct pace *pace;
    ARRAY(word_set) by_facts;
    struct map by_string, by_frame;
    struct frame_list stack;
    struct buffer scratch;
};

static word_set words_in_string(struct row_matcher *matcher, string_id string)
{
    struct trace *trace = matcher->listing->frames->trace;
    if (string && !map_get(&matcher->by_string, string))
        map_put(&matcher->by_string, string,
                IS_KNOWN |
                    row_filter_words_in(matcher->filter, text_of(trace_string(trace, string))));
    return map_get(&matcher->by_string, string);
}

static word_set words_in_stack(struct row_matcher *matcher, stack_id stack)
{
    struct frames *frames = matcher->listing->frames;
    word_set found = 0;
    frames_of_stack(frames, stack, &matcher->stack);
    ARRAY_EACH (const frame_id, frame, &matcher->stack) {
        if (!map_get(&matcher->by_frame, *frame))
            map_put(&matcher->by_frame, *frame,
                    IS_KNOWN | row_filter_words_in(matcher->filter,
                                                   text_of(frames_get(frames, *frame)->name)));
        found |= map_get(&matcher->by_frame, *frame);
    }
    return found;
}

static word_set words_in_cell(struct row_matcher *matcher, const struct event_facts *facts,
                              enum event_field field)
{
    listing_value(matcher->listing, facts, field, &matcher->scratch);
    return row_filter_words_in(matcher->filter, buffer_text(&matcher->scratch));
}

/* Only a sample's stack counts. Nearly every stack has a "pthread" in it, and `read` should not
 * match all system calls. */
static word_set words_in_facts(struct row_matcher *matcher, const struct event_facts *facts)
{
    struct trace *trace = matcher->listing->frames->trace;
    trace_trim_strings(trace);
    pace_steps(matcher->pace, STEPS_PER_LOOKUP);
    word_set found =
        row_filter_words_in_fields(matcher->filter, text_of(trace_string(trace, facts->fields)));
    found |= words_in_cell(matcher, facts, FIELD_NAME);
    found |= words_in_cell(matcher, facts, FIELD_THREAD);
    found |= words_in_cell(matcher, facts, FIELD_WAKER);
    const string_id strings[] = {facts->message, facts->end_message, facts->subsystem,
                                 facts->category};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        found |= words_in_string(matcher, strings[i]);
    return found | (facts->is_sample ? words_in_stack(matcher, facts->stack) : 0);
}

static bool matcher_begin(struct row_matcher *matcher)
{
    return !matcher->filter->word_count || listing_load_facts(matcher->listing, matcher->pace);
}

static bool matches(struct row_matcher *matcher, uint32_t position)
{
    const struct listing *listing = matcher->listing;
    word_set found = 0;
    if (matcher->filter->word_count) {
        const uint32_t number = listing->facts_of_event.items[position];
        if (number >= matcher->by_facts.count)
            ARRAY_RESIZE(&matcher->by_facts, (size_t)number + 1);
        if (!matcher->by_facts.items[number]) {
            const struct event_facts facts =
                listing_facts(listing, &listing->events.items[position]);
            matcher->by_facts.items[number] = IS_KNOWN | words_in_facts(matcher, &facts);
        }
        found = matcher->by_facts.items[number] & ~IS_KNOWN;
    }
    return row_filter_accepts(matcher->filter, found,
                              listed_length(&listing->events.items[position]));
}

static void matcher_clear(struct row_matcher *matcher)
{
    ARRAY_CLEAR(&matcher->by_facts);
    map_clear(&matcher->by_string);
    map_clear(&matcher->by_frame);
    ARRAY_CLEAR(&matcher->stack);
    buffer_clear(&matcher->scratch);
}

void listing_keep_all(struct listing *listing)
{
    ARRAY_RESIZE(&listing->kept, listing->events.count);
    for (uint32_t i = 0; i < listing->kept.count; i++)
        listing->kept.items[i] = i;
}

/* `matching` may be `kept` itself. */
static void find_matches(struct listing *listing, const struct row_filter *filter,
                         struct positions *matching, struct pace *pace)
{
    struct row_matcher matcher = {listing, filter, pace};
    size_t count = 0;
    ARRAY_RESERVE(matching, listing->kept.count);
    matcher_begin(&matcher);
    for (size_t i = 0; i < listing->kept.count && pace_step(pace); i++)
        if (matches(&matcher, listing->kept.items[i]))
            matching->items[count++] = listing->kept.items[i];
    matching->count = count;
    matcher_clear(&matcher);
}

bool listing_keep_matches(struct listing *listing, const struct row_filter *filter,
                          const struct progress *progress)
{
    struct pace pace = {progress, "Filtering"};
    find_matches(listing, filter, &listing->kept, &pace);
    return !pace.is_cancelled;
}

bool listing_keep_selected(struct listing *listing, const struct selection *selection,
                           const struct progress *progress)
{
    struct pace pace = {progress, "Selecting"};
    const bool needs_owners = selection->is_own_time_only || !selection_has_all_owners(selection);
    if (needs_owners)
        listing_load_facts(listing, &pace);
    size_t count = 0;
    for (size_t i = 0; i < listing->kept.count && pace_step(&pace); i++) {
        const struct listed_event *event = &listing->events.items[listing->kept.items[i]];
        const owner_id owner = !needs_owners ? 0
                               : listing->has_one_thread
                                   ? trace_lane(selection->trace, event->lane)->owner
                                   : listing_facts(listing, event).owner;
        if (listed_is_selected(event, owner, selection))
            listing->kept.items[count++] = listing->kept.items[i];
    }
    listing->kept.count = count;
    return !pace.is_cancelled;
}

bool listing_find(struct listing *listing, const struct row_filter *filter, size_t *position,
                  int direction, const struct progress *progress)
{
    struct pace pace = {progress, "Searching"};
    struct row_matcher matcher = {listing, filter, &pace};
    const size_t count = matcher_begin(&matcher) ? listing->order.count : 0;
    bool is_found = false;
    for (size_t step = 1; !is_found && step <= count && pace_step(&pace); step++) {
        const size_t next = (*position + (direction > 0 ? step : count - step)) % count;
        is_found = matches(&matcher, listing->order.items[next]);
        if (is_found)
            *position = next;
    }
    matcher_clear(&matcher);
    return is_found;
}

/* ---- Sorting: each event gets an unsigned key, and a radix sort does the rest ---- */

static uint64_t key_of_real(double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static void add_big_endian(struct buffer *out, uint64_t number)
{
    for (int shift = 56; shift >= 0; shift -= 8)
        buffer_add_char(out, (char)(number >> shift));
}

/* Bytes that compare as the values should: numbers, and then text whatever its case. */
static void spell_for_sorting(struct buffer *out, struct value value)
{
    buffer_truncate(out, 0);
    buffer_add_char(out, value.type == VALUE_TEXT ? 't' : 'n');
    if (value.type == VALUE_TEXT) {
        for (size_t i = 0; i < MIN(value.text.length, MAX_SORTED_BYTES); i++)
            buffer_add_char(out, (char)tolower((unsigned char)value.text.data[i]));
    } else if (value.type == VALUE_INTEGER) {
        add_big_endian(out, key_of_real((double)value.integer));
        add_big_endian(out, (uint64_t)value.integer); /* for those that one double stands for */
    } else {
        add_big_endian(out, key_of_real(value.real));
    }
}

struct spelling {
    struct text bytes;
    uint32_t number;
};

static int compare_spellings(const void *left, const void *right)
{
    const struct text a = ((const struct spelling *)left)->bytes;
    const struct text b = ((const struct spelling *)right)->bytes;
    const int order = memcmp(a.data, b.data, MIN(a.length, b.length));
    return order ? order : COMPARE(a.length, b.length);
}

/* By number, from 1; number 0 has rank 0. The caller frees them. */
static uint32_t *rank_spellings(const struct interner *spellings)
{
    ARRAY(struct spelling) sorted = {0};
    for (uint32_t number = 1; number <= spellings->ends.count; number++)
        ARRAY_PUSH(&sorted, (struct spelling){interner_key(spellings, number), number});
    ARRAY_SORT(&sorted, compare_spellings);
    uint32_t *ranks = xcalloc(sorted.count + 1, sizeof *ranks);
    for (uint32_t i = 0; i < sorted.count; i++)
        ranks[sorted.items[i].number] = i + 1;
    ARRAY_CLEAR(&sorted);
    return ranks;
}

/* Sets each event's key to its rank by one field, or to 0 where that is empty. */
static void rank_events(struct listing *listing, const struct positions *order,
                        enum event_field field, uint64_t *keys, struct pace *pace)
{
    struct key_reader reader = key_reader_of(listing, field, pace);
    ARRAY(uint32_t) spelling_of_value = {0}; /* by its number */
    struct interner spellings = {0};
    struct buffer scratch = {0}, spelling = {0};
    for (size_t i = 0; i < order->count && pace_step(pace); i++) {
        const uint32_t position = order->items[i], number = key_reader_number(&reader, position);
        if (number >= spelling_of_value.count) {
            const struct value value =
                listing_cell(listing, &listing->events.items[position], field, &scratch);
            spell_for_sorting(&spelling, value);
            ARRAY_RESIZE(&spelling_of_value, (size_t)number + 1);
            if (value.type == VALUE_TEXT ? value.text.length > 0 : value.type != VALUE_NULL)
                spelling_of_value.items[number] =
                    interner_add(&spellings, buffer_text(&spelling), NULL);
        }
        keys[position] = spelling_of_value.items[number];
    }
    uint32_t *ranks = pace->is_cancelled ? NULL : rank_spellings(&spellings);
    for (size_t i = 0; ranks && i < order->count; i++)
        keys[order->items[i]] = ranks[keys[order->items[i]]];
    free(ranks);
    ARRAY_CLEAR(&spelling_of_value);
    interner_clear(&spellings);
    buffer_clear(&scratch);
    buffer_clear(&spelling);
    key_reader_clear(&reader);
}

static uint64_t key_of_event(const struct listing *listing, const struct listed_event *event,
                             enum event_field field)
{
    const enum lane_kind kind = trace_lane(listing->frames->trace, event->lane)->kind;
    if (field == FIELD_VALUE)
        return key_of_real(event->level);
    if (field == FIELD_WEIGHT)
        return is_kind_of_samples(kind) ? (uint64_t)event->weight + 1 : 0;
    return (uint64_t)(field == FIELD_TIME ? event->start_ns : listed_length(event)) + 1;
}

static void sort(struct listing *listing, struct positions *order, enum event_field field,
                 bool is_descending, struct pace *pace)
{
    uint64_t *keys = xcalloc(listing->events.count, sizeof *keys);
    if (field >= FIELD_NAME)
        rank_events(listing, order, field, keys, pace);
    ARRAY_EACH (const uint32_t, position, order) {
        const uint64_t key = field >= FIELD_NAME
                                 ? keys[*position]
                                 : key_of_event(listing, &listing->events.items[*position], field);
        keys[*position] = !key ? EMPTY_KEY : is_descending ? ~key : key;
    }
    radix_sort(order, keys, pace);
    free(keys);
}

bool listing_arrange(struct listing *listing, const struct row_filter *filter,
                     enum event_field sort_field, bool is_descending,
                     const struct progress *progress)
{
    struct pace pace = {progress, "Filtering"};
    struct positions order = {0};
    find_matches(listing, filter, &order, &pace);
    pace.stage = "Sorting";
    if (order.count > 1 && (sort_field != FIELD_TIME || is_descending))
        sort(listing, &order, sort_field, is_descending, &pace);
    if (pace.is_cancelled) {
        ARRAY_CLEAR(&order);
        return false;
    }
    ARRAY_CLEAR(&listing->order);
    listing->order = order;
    return true;
}
