/* The source that turns UTF-16, as Windows' shells and editors save it, into UTF-8. */
#include "import/io/source.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "core/base/utf8.h"

#define BYTE_ORDER_MARK 0xFEFF
#define UNITS_JUDGED ((size_t)16)
#define BLOCK_BYTES 32768

struct utf16_source {
    struct source base;
    bool is_big_endian;
    bool has_begun;
    uint32_t high_surrogate; /* waiting for its other half, or 0 */
    struct buffer decoded;
    size_t taken;
};

static uint32_t unit_at(const char *bytes, bool is_big_endian)
{
    return (uint32_t)(uint8_t)bytes[!is_big_endian] << 8 | (uint8_t)bytes[is_big_endian];
}

static void add_unit(struct utf16_source *self, uint32_t unit)
{
    const bool is_high = unit >> 10 == 0xD800 >> 10, is_low = unit >> 10 == 0xDC00 >> 10;
    const uint32_t high = self->high_surrogate;
    self->high_surrogate = is_high ? unit : 0;
    if (high && is_low) {
        utf8_add(&self->decoded, 0x10000 + ((high & 0x3FF) << 10 | (unit & 0x3FF)));
        return;
    }
    if (high)
        utf8_add(&self->decoded, UTF8_REPLACEMENT);
    if (!is_high && (self->has_begun || unit != BYTE_ORDER_MARK))
        utf8_add(&self->decoded, is_low ? UTF8_REPLACEMENT : unit);
    self->has_begun = true;
}

static size_t read_utf16(struct source *source, char *into, size_t most)
{
    struct utf16_source *self = (struct utf16_source *)source;
    while (self->taken == self->decoded.length) {
        char block[BLOCK_BYTES];
        const size_t count = source_read(source->inner, block, sizeof block);
        if (count < 2)
            return 0;
        buffer_truncate(&self->decoded, 0);
        self->taken = 0;
        for (size_t i = 0; i + 2 <= count; i += 2)
            add_unit(self, unit_at(block + i, self->is_big_endian));
    }
    const size_t count = MIN(most, self->decoded.length - self->taken);
    memcpy(into, self->decoded.data + self->taken, count);
    self->taken += count;
    return count;
}

static void close_utf16(struct source *source)
{
    buffer_clear(&((struct utf16_source *)source)->decoded);
}

/* By its text and not by a mark, which may be missing, and with which binary data may begin. */
static bool reads_as_text(struct text head, bool is_big_endian)
{
    size_t ascii_count = 0;
    for (size_t i = 0; i + 2 <= head.length; i += 2) {
        const uint32_t unit = unit_at(head.data + i, is_big_endian);
        ascii_count += (unit >= ' ' && unit <= '~') || (unit >= '\t' && unit <= '\r');
    }
    return ascii_count >= UNITS_JUDGED * 3 / 4;
}

struct source *source_decode(struct source *source)
{
    static const struct source_type type = {read_utf16, close_utf16};
    source = source_inflate(source);
    const struct text head = source_peek(source, 2 * UNITS_JUDGED);
    const bool is_big_endian = reads_as_text(head, true);
    if (!is_big_endian && !reads_as_text(head, false))
        return source;
    struct utf16_source *self = xcalloc(1, sizeof *self);
    self->base.type = &type;
    self->base.inner = source;
    self->is_big_endian = is_big_endian;
    return &self->base;
}
