#include "import/perf/images.h"

#include "core/base/arith.h"
#include "import/common/numbers.h"

/* Each process maps a file at another address. The latest ones are kept. */
#define MAX_MAPPINGS 256

struct file_mapping {
    uint64_t start, size_bytes, file_offset;
};

struct mapped_file {
    uint8_t uuid[UUID_BYTES];
    bool has_uuid;
    bool has_several_builds; /* as a path may in containers, or after a rebuild */
    size_t mapping_count;
    ARRAY(struct file_mapping) mappings; /* a ring */
};

/* perf prints a zero without its 0x. */
static bool take_number(struct text *rest, struct text mark, uint64_t *number)
{
    struct text digits;
    return perf_take_until(rest, mark, &digits) &&
           (parse_address(digits, number) || parse_hex(digits, number));
}

static bool read_build_id(struct text digits, uint8_t uuid[UUID_BYTES])
{
    char padded[2 * UUID_BYTES];
    memset(padded, '0', sizeof padded);
    memcpy(padded, digits.data, MIN(digits.length, sizeof padded));
    return digits.length && parse_uuid((struct text){padded, sizeof padded}, uuid);
}

void perf_images_add_mapping(struct perf_images *images, struct text record)
{
    struct file_mapping mapping;
    struct text skipped, place, build_id;
    if (!perf_take_until(&record, TEXT("["), &skipped) ||
        !perf_take_until(&record, TEXT("]: "), &place) ||
        !take_number(&place, TEXT("("), &mapping.start) ||
        !take_number(&place, TEXT(") @ "), &mapping.size_bytes))
        return;
    if (!parse_address(take_word(&place), &mapping.file_offset))
        mapping.file_offset = 0;
    take_word(&record); /* its protection */
    const uint32_t number = interner_add(&images->paths, text_trim(record), NULL);
    ARRAY_RESIZE(&images->files, images->paths.ends.count);
    struct mapped_file *file = &images->files.items[number - 1];
    ARRAY_RESIZE(&file->mappings, MIN(file->mapping_count + 1, MAX_MAPPINGS));
    file->mappings.items[file->mapping_count++ % MAX_MAPPINGS] = mapping;

    uint8_t uuid[UUID_BYTES];
    if (cut_enclosed(&place, "<", ">", &build_id) && read_build_id(build_id, uuid)) {
        file->has_several_builds |= file->has_uuid && memcmp(file->uuid, uuid, UUID_BYTES) != 0;
        file->has_uuid = true;
        memcpy(file->uuid, uuid, UUID_BYTES);
    }
}

/* 0 unless all the mappings that hold the address agree. */
static uint64_t file_offset_of(const struct mapped_file *file, uint64_t address)
{
    uint64_t found = 0;
    ARRAY_EACH (const struct file_mapping, mapping, &file->mappings) {
        if (address - mapping->start >= mapping->size_bytes)
            continue;
        const uint64_t file_offset = address - mapping->start + mapping->file_offset;
        if (found && found != file_offset)
            return 0;
        found = file_offset;
    }
    return found;
}

void perf_images_place(const struct perf_images *images, struct writer *writer,
                       const struct perf_frame *read, struct frame *frame)
{
    const uint32_t number = interner_find(&images->paths, read->image);
    const struct mapped_file *file = number ? &images->files.items[number - 1] : NULL;
    const bool has_uuid = file && file->has_uuid && !file->has_several_builds;
    frame->image = writer_image(writer, &(struct image){read->image, has_uuid ? file->uuid : NULL});
    frame->file_offset = read->file_offset;
    if (read->has_symbol_offset && !read->is_inlined)
        frame->function_address = read->address - read->symbol_offset;
    else if (file && !frame->file_offset)
        frame->file_offset = file_offset_of(file, read->address);
}

void perf_images_clear(struct perf_images *images)
{
    ARRAY_EACH (struct mapped_file, file, &images->files)
        ARRAY_CLEAR(&file->mappings);
    ARRAY_CLEAR(&images->files);
    interner_clear(&images->paths);
}
