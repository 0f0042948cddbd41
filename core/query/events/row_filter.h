/* What the user types to filter or search rows. Every word must hold:
 *
 *     text         some cell contains it, whatever its case
 *     name=value   a field of that name has just that value
 *     !word        the opposite of either
 *     >1ms  <5s    the row's length, where rows have one
 *
 * A row is tested by joining, with `|`, the words that each of its cells holds. So the answer for a
 * text that many rows share can be kept. */
#ifndef CORE_QUERY_EVENTS_ROW_FILTER_H
#define CORE_QUERY_EVENTS_ROW_FILTER_H

#include "core/base/text.h"

#define MAX_FILTER_WORDS 16 /* the last takes the rest of the text */

typedef uint32_t word_set; /* one bit for each word */

/* It borrows the text that it was read from. */
struct row_filter {
    struct text words[MAX_FILTER_WORDS];
    int word_count;
    word_set wanted;
    int64_t least_ns, most_ns;
};

/* Without `has_lengths`, words such as >1ms are text like any other. */
struct row_filter row_filter_read(struct text text, bool has_lengths);

word_set row_filter_words_in(const struct row_filter *filter, struct text text);

/* For a JSON object. The names of its members count only in `name=value`. */
word_set row_filter_words_in_fields(const struct row_filter *filter, struct text json);

static inline bool row_filter_accepts(const struct row_filter *filter, word_set found,
                                      int64_t length_ns)
{
    return found == filter->wanted && length_ns >= filter->least_ns && length_ns <= filter->most_ns;
}

#endif
