/* Shorthand for testing the call trees that have no clock. */
#ifndef TESTS_SUPPORT_TEXT_TREES_H
#define TESTS_SUPPORT_TEXT_TREES_H

#include "tests/support/testing.h"

/* The rows of a query on a file with this content. */
static inline const char *query_text(const char *query, const char *content)
{
    write_file("input.txt", text_of(content));
    return SQL(query, "--no-cache", "input.txt");
}

/* Each distinct stack and its weight, in order: "main>work|3". */
static inline const char *stacks_of(const char *content)
{
    return query_text("SELECT (SELECT group_concat(name, '>') FROM"
                      "  (SELECT coalesce(symbol, printf('%x', address)) AS name"
                      "   FROM stack_frames f WHERE f.stack_id = s.stack_id ORDER BY depth DESC)),"
                      " sum(weight) FROM samples s GROUP BY 1 ORDER BY 1",
                      content);
}

static inline const char *warnings_of(const char *content)
{
    return query_text("SELECT name, count, detail FROM warnings", content);
}

/* The error that a file with this content gets. */
static inline const char *refusal_of(const char *content)
{
    write_file("input.txt", text_of(content));
    const struct outcome outcome = RUN("info", "--no-cache", "input.txt");
    assert_int_equal(outcome.status, 1);
    return outcome.err;
}

/* Each start of the text loads, or is refused with a message. */
static inline void assert_survives_cuts(const char *content)
{
    const size_t step = 7 * (size_t)stride(4);
    for (size_t length = 1; length < strlen(content); length += step) {
        write_file("input.txt", (struct text){content, length});
        const struct outcome outcome = RUN("tree", "--no-cache", "input.txt");
        assert_in_range(outcome.status, 0, 1);
        assert_contains(outcome.status ? outcome.err : outcome.out, "input.txt: ");
    }
}

#endif
