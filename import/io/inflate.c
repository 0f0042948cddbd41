/* The source that inflates gzip and zlib streams. */
#include "import/io/source.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"

#include <zlib.h>

#define WINDOW_BITS_EITHER_HEADER (MAX_WBITS + 32)
#define ZLIB_NEEDS_DICTIONARY 0x20

struct inflating_source {
    struct source base;
    z_stream stream;
    bool is_between_members;
    Bytef input[32768];
};

static bool refill(struct inflating_source *self)
{
    if (!self->stream.avail_in) {
        self->stream.next_in = self->input;
        self->stream.avail_in =
            (uInt)source_read_some(self->base.inner, self->input, sizeof self->input);
    }
    return self->stream.avail_in > 0;
}

static size_t read_inflated(struct source *source, char *into, size_t most)
{
    struct inflating_source *self = (struct inflating_source *)source;
    z_stream *stream = &self->stream;
    const uInt wanted = (uInt)MIN(most, 1U << 30);
    stream->next_out = (Bytef *)into;
    stream->avail_out = wanted;
    while (stream->avail_out == wanted && !error_is_set(&source->error)) {
        const bool has_input = refill(self);
        if (self->is_between_members) {
            /* `cat a.gz b.gz` is one gzip file. Anything else after the end is padding. */
            if (!has_input || stream->next_in[0] != 0x1F)
                break;
            inflateReset(stream);
        }
        const int code = inflate(stream, Z_NO_FLUSH);
        self->is_between_members = code == Z_STREAM_END;
        if (code == Z_BUF_ERROR)
            error_set(&source->error, "the compressed data is cut short");
        else if (code != Z_OK && code != Z_STREAM_END)
            error_set(&source->error, "the compressed data is damaged (%s)",
                      stream->msg ? stream->msg : zError(code));
    }
    return wanted - stream->avail_out;
}

static void close_inflated(struct source *source)
{
    inflateEnd(&((struct inflating_source *)source)->stream);
}

static struct source *wrap(struct source *inner)
{
    static const struct source_type type = {read_inflated, close_inflated};
    struct inflating_source *self = xcalloc(1, sizeof *self);
    self->base.type = &type;
    self->base.inner = inner;
    if (inflateInit2(&self->stream, WINDOW_BITS_EITHER_HEADER) != Z_OK)
        error_set(&self->base.error, "zlib could not start");
    return &self->base;
}

struct source *source_gunzip(struct source *source)
{
    return text_starts_with(source_peek(source, 2), "\x1F\x8B") ? wrap(source) : source;
}

struct source *source_inflate(struct source *source)
{
    const struct text head = source_peek(source, 2);
    /* A header that asks for a dictionary is rather text, such as "x ". */
    const bool is_zlib = head.length == 2 && head.data[0] == 0x78 &&
                         !(head.data[1] & ZLIB_NEEDS_DICTIONARY) &&
                         (0x7800 + (uint8_t)head.data[1]) % 31 == 0;
    return is_zlib ? wrap(source) : source_gunzip(source);
}
