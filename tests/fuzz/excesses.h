/* One input past each limit of docs/reference/limits.md. A test checks the messages, and a
 * benchmark the time and memory. */
#ifndef TESTS_FUZZ_EXCESSES_H
#define TESTS_FUZZ_EXCESSES_H

#include "tests/support/testing.h"

#define EXCESS_INPUT "input"

/* `head`, then `piece` over and over, then `tail`. */
struct repetition {
    struct text head, piece, tail;
    size_t bytes; /* of the pieces; just enough to pass the limit */
};

struct excess {
    const char *name;
    const char *message; /* a part of the error or the warning */
    int64_t status;      /* 1 if it is refused, and 0 if the rest loads */
    void (*write)(const struct excess *excess, size_t scale);
    struct repetition text;
    const char *path;   /* where the text goes, if not in EXCESS_INPUT */
    const char *option; /* or NULL */
    bool is_slow;       /* for a test */
};

/* Ends with one that has no name. */
extern const struct excess excesses[];

/* Makes EXCESS_INPUT. Compressed inputs inflate to `scale` times what it takes to pass the limit.
 */
void excess_write(const struct excess *excess, size_t scale);

#endif
