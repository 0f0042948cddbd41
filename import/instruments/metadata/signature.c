/* Header   u32 magic, version, pid, two unknown, image count
 * Image    UUID, 32 bytes of times and types, u32 segment count, u32 path bytes, path, segments
 * Segment  name[16], u64 address, u64 size
 * Trailer  u32 magic, u32 4, the shared cache's UUID, u64 its address; optional
 *
 * Images also have lifetimes, which are ignored: an address is rarely used by two. */
#include "import/instruments/metadata/signature.h"

#include "core/base/arith.h"
#include "core/base/bytes.h"
#include "import/common/sorted.h"

#define SIGNATURE_MAGIC 0xFF01FF02U
#define TRAILER_MAGIC 0x00C0FFEEU

static void add_image(struct address_space *space, struct bytes *in, uint64_t slide)
{
    struct image image = {.uuid = (const uint8_t *)bytes_take(in, UUID_BYTES).data};
    bytes_take(in, 32);
    const uint32_t segment_count = bytes_le32(in);
    image.path = bytes_padded_string(in, bytes_le32(in));

    const size_t first = space->segments.count;
    uint64_t image_address = 0;
    for (uint32_t i = 0; i < segment_count && !in->failed; i++) {
        struct loaded_segment segment = {.name = bytes_padded_string(in, 16), .image = image};
        segment.address = bytes_le64(in) + slide;
        segment.size_bytes = bytes_le64(in);
        /* Only code: __PAGEZERO and __LINKEDIT overlap other images. */
        if (in->failed || !text_starts_with(segment.name, "__TEXT"))
            continue;
        if (text_is(segment.name, "__TEXT") || space->segments.count == first)
            image_address = segment.address;
        ARRAY_PUSH(&space->segments, segment);
    }
    for (size_t i = first; i < space->segments.count; i++)
        space->segments.items[i].image_address = image_address;
}

bool address_space_add(struct address_space *space, struct text signature, uint64_t slide)
{
    if (!signature.length)
        return true;
    struct bytes in = bytes_of(signature);
    if (bytes_le32(&in) != SIGNATURE_MAGIC)
        return false;
    bytes_take(&in, 16);
    space->is_sorted = false;
    for (uint32_t left = bytes_le32(&in); left && !in.failed; left--)
        add_image(space, &in, slide);
    if (in.failed)
        return false;
    if (bytes_le32(&in) == TRAILER_MAGIC && !space->cache_uuid.data) {
        bytes_le32(&in);
        space->cache_uuid = bytes_take(&in, UUID_BYTES);
        space->cache_address = bytes_le64(&in);
    }
    return true;
}

static int compare_segments(const void *a, const void *b)
{
    return COMPARE(((const struct loaded_segment *)a)->address,
                   ((const struct loaded_segment *)b)->address);
}

const struct loaded_segment *address_space_find(struct address_space *space, uint64_t address)
{
    if (!space->is_sorted)
        ARRAY_SORT(&space->segments, compare_segments);
    space->is_sorted = true;
    const size_t count = COUNT_UP_TO(&space->segments, address, address);
    const struct loaded_segment *segment = count ? &space->segments.items[count - 1] : NULL;
    return segment && address - segment->address < segment->size_bytes ? segment : NULL;
}

void address_space_clear(struct address_space *space)
{
    ARRAY_CLEAR(&space->segments);
}
