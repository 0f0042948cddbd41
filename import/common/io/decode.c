/* Text that begins with a byte-order mark becomes UTF-8 without one. */
#include "import/common/io/source.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "core/base/utf8.h"

#include <errno.h>
#include <iconv.h>

#define BLOCK_BYTES 32768

struct decoding_source {
    struct source base;
    iconv_t converter;
    size_t unit_bytes;
    char input[BLOCK_BYTES];
    size_t input_length; /* of a character that has not all come */
    struct buffer decoded;
    size_t taken;
};

static bool decode_more(struct decoding_source *self)
{
    const size_t count = source_read_some(self->base.inner, self->input + self->input_length,
                                          sizeof self->input - self->input_length);
    char *next = self->input;
    size_t left = self->input_length + count;
    buffer_truncate(&self->decoded, 0);
    self->taken = 0;
    for (bool is_invalid = true; is_invalid;) {
        size_t room = 2 * left;
        char *const start = buffer_reserve(&self->decoded, room), *end = start;
        is_invalid =
            iconv(self->converter, &next, &left, &end, &room) == SIZE_MAX && errno == EILSEQ;
        buffer_advance(&self->decoded, (size_t)(end - start));
        if (is_invalid) {
            utf8_add(&self->decoded, UTF8_REPLACEMENT);
            next += self->unit_bytes;
            left -= self->unit_bytes;
        }
    }
    memmove(self->input, next, left);
    self->input_length = left;
    if (!count && left)
        error_set(&self->base.error, "the text ends within a character");
    return count > 0;
}

static size_t read_decoded(struct source *source, char *into, size_t most)
{
    struct decoding_source *self = (struct decoding_source *)source;
    while (self->taken == self->decoded.length)
        if (!decode_more(self))
            return 0;
    const size_t count = MIN(most, self->decoded.length - self->taken);
    memcpy(into, self->decoded.data + self->taken, count);
    self->taken += count;
    return count;
}

static void close_decoded(struct source *source)
{
    struct decoding_source *self = (struct decoding_source *)source;
    iconv_close(self->converter);
    buffer_clear(&self->decoded);
}

static struct source *convert(struct source *inner, const char *encoding, size_t unit_bytes)
{
    static const struct source_type type = {read_decoded, close_decoded};
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        error_set(&inner->error, "this system's iconv cannot read %s", encoding);
        return inner;
    }
    struct decoding_source *self = xcalloc(1, sizeof *self);
    self->base = (struct source){&type, inner};
    self->converter = converter;
    self->unit_bytes = unit_bytes;
    return &self->base;
}

struct source *source_decode(struct source *source)
{
    /* The first begins with the third. */
    static const struct {
        const char *bytes;
        size_t length;
        const char *encoding;
    } marks[] = {
        {"\xFF\xFE\0\0", 4, "UTF-32LE"}, {"\0\0\xFE\xFF", 4, "UTF-32BE"},
        {"\xFF\xFE", 2, "UTF-16LE"},     {"\xFE\xFF", 2, "UTF-16BE"},
        {"\xEF\xBB\xBF", 3, NULL},
    };
    source = source_decompress(source);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const struct text mark = {marks[i].bytes, marks[i].length};
        if (text_equal(source_peek(source, mark.length), mark)) {
            source_read(source, (char[4]){0}, mark.length);
            return marks[i].encoding ? convert(source, marks[i].encoding, mark.length) : source;
        }
    }
    return source;
}
