/* The source that undoes zstd, xz and bzip2. */
#include "import/common/io/unpack.h"

#include "core/base/alloc.h"
#include "import/common/io/inflate.h"

#define MAX_COMPRESSIONS 3

static la_ssize_t supply(struct archive *reader, void *context, const void **block)
{
    struct unpacker *unpacker = context;
    (void)reader;
    *block = unpacker->block;
    return (la_ssize_t)source_read_some(unpacker->source, unpacker->block, sizeof unpacker->block);
}

bool unpacker_open(struct unpacker *unpacker)
{
    return archive_read_open(unpacker->reader, unpacker, NULL, supply, NULL) == ARCHIVE_OK;
}

bool unpacker_fail(const struct unpacker *unpacker, const char *what, struct error *error)
{
    const char *cause = source_failure(unpacker->source);
    cause = cause ? cause : archive_error_string(unpacker->reader);
    /* libarchive has no way to raise this limit of zstd's, nor a code for it. */
    if (cause && strstr(cause, "requires too much memory"))
        return FAIL(error, "its zstd window is larger than the limit of 128 MiB; unpack it first, "
                           "with `zstd -d --long=31`");
    return FAIL(error, "%s is cut short or damaged (%s)", what, cause ? cause : "it ends early");
}

struct unpacking_source {
    struct source base;
    struct unpacker unpacker;
    bool has_entry;
    int64_t taken_bytes;
};

static size_t read_unpacked(struct source *source, char *into, size_t most)
{
    struct unpacking_source *self = (struct unpacking_source *)source;
    struct archive *reader = self->unpacker.reader;
    if (!self->has_entry || error_is_set(&source->error))
        return 0;
    /* A read that fails gives nothing, so a short one loses the least. */
    const la_ssize_t count =
        archive_read_data(reader, into, most < UNPACK_BLOCK_BYTES ? most : UNPACK_BLOCK_BYTES);
    if (count < 0) {
        unpacker_fail(&self->unpacker, "the compressed data", &source->error);
        return 0;
    }
    const int64_t taken_bytes = archive_filter_bytes(reader, -1);
    inflation_count(source, (uint64_t)(taken_bytes - self->taken_bytes), (uint64_t)count);
    self->taken_bytes = taken_bytes;
    return (size_t)count;
}

static void close_unpacked(struct source *source)
{
    archive_read_free(((struct unpacking_source *)source)->unpacker.reader);
}

static bool is_compressed(struct text head)
{
    /* pzstd begins with a frame that is to be skipped. */
    return text_starts_with(head, "\x28\xB5\x2F\xFD") || text_starts_with(head, "P*M\x18") ||
           text_starts_with(head, "\xFD"
                                  "7zXZ") ||
           (text_starts_with(head, "BZh") && (text_starts_with(text_skip(head, 4), "1AY&") ||
                                              text_starts_with(text_skip(head, 4), "\x17rE8")));
}

/* gzip is left to zlib: libarchive does not check its CRC, and holds back a live pipe's lines. */
static struct source *decompress_once(struct source *source)
{
    static const struct source_type type = {read_unpacked, close_unpacked};
    if (!is_compressed(source_peek(source, 8)))
        return source_inflate(source);
    struct unpacking_source *self = xcalloc(1, sizeof *self);
    struct archive *reader = archive_read_new();
    self->base = (struct source){&type, source, .inflation = {STRETCH_BYTES}};
    self->unpacker.source = source;
    self->unpacker.reader = reader;
    archive_read_support_filter_zstd(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_bzip2(reader);
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    const int code = unpacker_open(&self->unpacker)
                         ? archive_read_next_header(reader, &(struct archive_entry *){0})
                         : ARCHIVE_FATAL;
    self->has_entry = code == ARCHIVE_OK;
    if (code != ARCHIVE_OK && code != ARCHIVE_EOF)
        unpacker_fail(&self->unpacker, "the compressed data", &self->base.error);
    return &self->base;
}

struct source *source_decompress(struct source *source)
{
    for (int count = 0; count <= MAX_COMPRESSIONS; count++) {
        struct source *packed = source;
        source = decompress_once(packed);
        if (source == packed)
            return source;
    }
    error_set(&source->error, "it is compressed more than the limit of %d times; unpack it first",
              MAX_COMPRESSIONS);
    return source;
}
