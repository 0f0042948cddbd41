/* The source that inflates gzip and zlib streams. */
#include "import/common/io/inflate.h"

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

bool inflation_fail(struct error *error)
{
    return FAIL(error,
                "it inflates past the limit of %d times its size; if it is sound, unpack it first",
                MAX_INFLATION);
}

void inflation_count(struct source *source, uint64_t taken_bytes, uint64_t made_bytes)
{
    struct inflation *inflation = &source->inflation;
    inflation->taken_bytes += taken_bytes;
    inflation->made_bytes += made_bytes;
    if (inflation->made_bytes >= inflation->stretch_bytes) {
        /* The second keeps compressors that lie one over another from multiplying the limit. */
        inflation->is_past_limit = inflation->made_bytes > inflation->taken_bytes * MAX_INFLATION ||
                                   source->read_bytes > source_packed_bytes(source) * MAX_INFLATION;
        inflation->taken_bytes = inflation->made_bytes = 0;
    }
    if (inflation->is_past_limit)
        inflation_fail(&source->error);
}

static int inflate_within_limit(struct inflating_source *self)
{
    z_stream *stream = &self->stream;
    const uInt had_input = stream->avail_in, had_room = stream->avail_out;
    const int code = inflate(stream, Z_NO_FLUSH);
    inflation_count(&self->base, had_input - stream->avail_in, had_room - stream->avail_out);
    return code;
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
        const int code = inflate_within_limit(self);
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

static const struct source_type inflating_type = {read_inflated, close_inflated};

bool inflation_check(const struct source *source, struct error *error)
{
    for (; source; source = source->inner)
        if (source->inflation.is_past_limit)
            return inflation_fail(error);
    return true;
}

static struct source *wrap(struct source *inner, uint64_t stretch_bytes)
{
    struct inflating_source *self = xcalloc(1, sizeof *self);
    self->base.type = &inflating_type;
    self->base.inner = inner;
    self->base.inflation.stretch_bytes = stretch_bytes;
    if (inflateInit2(&self->stream, WINDOW_BITS_EITHER_HEADER) != Z_OK)
        error_set(&self->base.error, "zlib could not start");
    return &self->base;
}

static bool is_gzip(struct source *source)
{
    return text_starts_with(source_peek(source, 2), "\x1F\x8B");
}

/* A header that asks for a dictionary is rather text, such as "x ". */
static bool is_zlib(struct source *source)
{
    const struct text head = source_peek(source, 2);
    return head.length == 2 && head.data[0] == 0x78 && !(head.data[1] & ZLIB_NEEDS_DICTIONARY) &&
           (0x7800 + (uint8_t)head.data[1]) % 31 == 0;
}

struct source *source_inflate(struct source *source)
{
    return is_zlib(source) || is_gzip(source) ? wrap(source, STRETCH_BYTES) : source;
}

struct source *source_inflate_padded(struct source *source)
{
    return is_zlib(source) || is_gzip(source) ? wrap(source, PADDED_STRETCH_BYTES) : source;
}
