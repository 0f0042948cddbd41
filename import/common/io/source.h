/* A stream of bytes: a file, stdin, a file of an archive, or another stream inflated.
 *
 * A read gives fewer bytes than asked only at the end or on failure. The two are told apart by
 * source_failure(), so that a cut file can keep what came before the cut. */
#ifndef IMPORT_COMMON_IO_SOURCE_H
#define IMPORT_COMMON_IO_SOURCE_H

#include "core/base/text.h"

/* For files that are read whole. The largest seen in a real bundle is 28 MB. */
#define MAX_WHOLE_FILE_BYTES ((size_t)1 << 30)

#define BROKEN_LINK "a link to a file that is not there; in a git-annex tree, run `git annex get`"

struct feed;
struct source;

struct source_type {
    /* Returns 0 only at the end or on failure. */
    size_t (*read)(struct source *source, char *into, size_t most);
    void (*close)(struct source *source); /* or NULL */
};

/* See inflate.h. */
struct inflation {
    uint64_t stretch_bytes;           /* 0 for a source that does not inflate */
    uint64_t taken_bytes, made_bytes; /* in this stretch */
    bool is_past_limit;
};

/* The first member of each type's own struct. */
struct source {
    const struct source_type *type;
    struct source *inner; /* what this one decodes; it is closed with it */
    uint64_t size_bytes;  /* 0 if not known */
    uint64_t read_bytes;
    uint64_t outermost_bytes, limit_bytes; /* for a file of an archive; see folder.h */
    struct inflation inflation;
    bool has_ended;
    struct buffer peeked;
    size_t peeked_taken;
    struct error error;
};

/* "-" is stdin. */
struct source *source_open(const char *path, struct error *error);

/* For an input that is browsed as it arrives. The feed is borrowed, and may be NULL. */
struct source *source_open_fed(const char *path, const struct feed *feed, struct error *error);

/* Each takes a source, and returns it or one that reads from it. The first undoes gzip or zlib, and
 * the second also zstd, xz or bzip2, one over another too. The third then also turns text that has
 * a byte-order mark into UTF-8 without one. */
struct source *source_inflate(struct source *source);
struct source *source_decompress(struct source *source);
struct source *source_decode(struct source *source);

/* Not for a pipe, where a read could wait for ever and nothing would stop the reading thread. */
bool source_can_read_ahead(const struct source *source);

/* A source with the same bytes, which another thread reads from the lender until it is closed. NULL
 * if that cannot be. */
struct source *source_read_ahead(struct source *lender);

size_t source_read(struct source *source, void *into, size_t count);

/* The same, but it gives what has arrived, and waits only while that is nothing. Formats that can
 * be browsed as they arrive read through this. */
size_t source_read_some(struct source *source, void *into, size_t most);

/* The next `count` bytes, or all that are left, but unconsumed. Valid until the next call. */
struct text source_peek(struct source *source, size_t count);

/* Waits for anything at all to arrive, and gives it after what was peeked before. */
struct text source_peek_more(struct source *source, size_t most);

/* Adds the rest to `into`. Fails past `limit_bytes`. */
bool source_read_all(struct source *source, struct buffer *into, size_t limit_bytes,
                     struct error *error);

/* Why the stream ended early, or NULL. */
const char *source_failure(const struct source *source);

/* How much of the underlying file has been read, or FRACTION_UNKNOWN. */
double source_fraction(const struct source *source);

/* How much has been read below all decompression. */
uint64_t source_packed_bytes(const struct source *source);

/* The size of the file that the user named, as far as it is known. */
uint64_t source_outermost_bytes(const struct source *source);

void source_close(struct source *source);

/* Writes the rest to a temporary file. */
bool source_copy(struct source *source, int descriptor, struct error *error);

#endif
