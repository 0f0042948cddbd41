#include "import/perf/images.h"

#include "core/base/arith.h"
#include "import/common/numbers.h"

/* Each process maps a file at another address. The latest ones are kept. */
#define MAX_MAPPINGS 256

#define SEVERAL_PATHS UINT32_MAX

struct file_mapping {
    uint64_t start, size_bytes, file_offset;
    bool is_code;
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

static uint32_t add_path(struct perf_images *images, struct text path)
{
    const uint32_t number = interner_add(&images->paths, path, NULL);
    ARRAY_RESIZE(&images->files, images->paths.ends.count);
    return number;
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
    const struct text protection = take_word(&record), path = text_trim(record);
    mapping.is_code = text_contains(protection, TEXT("x")) && text_starts_with(path, "/") &&
                      !text_starts_with(path, "//anon");
    const uint32_t number = add_path(images, path);
    struct mapped_file *file = &images->files.items[number - 1];
    ARRAY_RESIZE(&file->mappings, MIN(file->mapping_count + 1, MAX_MAPPINGS));
    file->mappings.items[file->mapping_count++ % MAX_MAPPINGS] = mapping;

    uint8_t uuid[UUID_BYTES];
    if (cut_enclosed(&place, "<", ">", &build_id) && parse_build_id(build_id, uuid)) {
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

static uint64_t place_of(const struct perf_frame *read)
{
    const uint64_t place[] = {read->address, read->symbol_offset};
    return hash_text(KEY_OF(place));
}

static uint32_t either_path(uint32_t known, uint32_t other)
{
    return known && known != other ? SEVERAL_PATHS : other;
}

void perf_images_place(struct perf_images *images, struct writer *writer,
                       const struct perf_frame *read, struct frame *frame)
{
    const uint32_t number = add_path(images, read->image);
    const struct mapped_file *file = &images->files.items[number - 1];
    if (read->has_symbol_offset && !read->is_inlined) {
        const uint64_t place = place_of(read);
        map_put(&images->path_of_place, place,
                either_path(map_get(&images->path_of_place, place), number));
    }
    const bool has_uuid = file->has_uuid && !file->has_several_builds;
    frame->image = writer_image(writer, &(struct image){read->image, has_uuid ? file->uuid : NULL});
    frame->file_offset = read->file_offset;
    if (read->has_symbol_offset && !read->is_inlined)
        frame->function_address = read->address - read->symbol_offset;
    else if (!frame->file_offset)
        frame->file_offset = file_offset_of(file, read->address);
}

/* The address is one in the process or one in the file, depending on perf's release. */
static uint32_t path_mapped_at(const struct perf_images *images, uint64_t address)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < images->files.count && found != SEVERAL_PATHS; i++)
        ARRAY_EACH (const struct file_mapping, mapping, &images->files.items[i].mappings)
            if (mapping->is_code && (address - mapping->start < mapping->size_bytes ||
                                     address - mapping->file_offset < mapping->size_bytes))
                found = either_path(found, i + 1);
    return found;
}

void perf_images_recover(struct perf_images *images, struct writer *writer,
                         const struct perf_frame *read, struct frame *frame)
{
    uint32_t number = map_get(&images->path_of_place, place_of(read));
    if (!number)
        number = path_mapped_at(images, read->address);
    if (!number || number == SEVERAL_PATHS)
        return;
    struct perf_frame placed = *read;
    char *path = text_copy(interner_key(&images->paths, number));
    placed.image = text_of(path);
    perf_images_place(images, writer, &placed, frame);
    free(path);
    /* Its name is not its symbol's, so only a build id can show that a file holds it. */
    if (!images->files.items[number - 1].has_uuid)
        frame->pc_kind = PC_VAGUE;
}

void perf_images_clear(struct perf_images *images)
{
    map_clear(&images->path_of_place);
    ARRAY_EACH (struct mapped_file, file, &images->files)
        ARRAY_CLEAR(&file->mappings);
    ARRAY_CLEAR(&images->files);
    interner_clear(&images->paths);
}
