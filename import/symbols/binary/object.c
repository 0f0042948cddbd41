#include "import/symbols/binary/object.h"

#include "core/base/arith.h"
#include "import/symbols/binary/elf.h"
#include "import/symbols/binary/macho.h"

#include <unistd.h>

#define ZDEBUG_HEADER_BYTES 12 /* "ZLIB" and the size */

const char *const debug_section_names[DEBUG_SECTION_COUNT] = {
    [DEBUG_INFO] = ".debug_info",         [DEBUG_ABBREV] = ".debug_abbrev",
    [DEBUG_LINE] = ".debug_line",         [DEBUG_LINE_STR] = ".debug_line_str",
    [DEBUG_STR] = ".debug_str",           [DEBUG_STR_OFFSETS] = ".debug_str_offsets",
    [DEBUG_ADDR] = ".debug_addr",         [DEBUG_RANGES] = ".debug_ranges",
    [DEBUG_RNGLISTS] = ".debug_rnglists",
};

bool objects_may_be_in(struct text head)
{
    return elf_has_magic(head) || macho_has_magic(head);
}

bool objects_list_at(int descriptor, struct extent file, struct objects *objects,
                     struct error *error)
{
    struct buffer head = {0};
    const struct extent start = {file.offset, MIN(file.size_bytes, MACHO_HEAD_BYTES)};
    const bool is_sound =
        extent_read(descriptor, start, &head, error) &&
        (elf_has_magic(buffer_text(&head))
             ? elf_add_object(descriptor, file, buffer_text(&head), objects, error)
             : macho_add_objects(descriptor, file, buffer_text(&head), objects, error));
    buffer_clear(&head);
    return is_sound;
}

bool objects_list(const char *path, struct objects *objects, struct error *error)
{
    struct extent file;
    const int descriptor = extent_open(path, &file, error);
    if (descriptor < 0)
        return !error_is_set(error);
    const bool is_sound = objects_list_at(descriptor, file, objects, error);
    close(descriptor);
    return is_sound;
}

void objects_clear(struct objects *objects)
{
    ARRAY_EACH (struct object, object, objects)
        ARRAY_CLEAR(&object->sections);
    ARRAY_CLEAR(objects);
}

bool object_has_code_at(const struct object *object, uint64_t offset)
{
    ARRAY_EACH (const struct object_section, section, &object->sections)
        if (section->is_code && offset - section->offset < section->size_bytes)
            return true;
    return false;
}

void object_note_dwarf(struct object *object, struct text name, struct extent slice,
                       struct extent place, size_t header_bytes)
{
    const bool is_macho = object->format == OBJECT_MACHO;
    const bool may_be_cut = is_macho && name.length == MACHO_NAME_BYTES;
    name = text_skip(name, strlen(is_macho ? "__" : "."));
    if (text_starts_with(name, "zdebug")) {
        name = text_skip(name, 1);
        header_bytes = ZDEBUG_HEADER_BYTES;
    }
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++) {
        struct text known = text_of(debug_section_names[i] + 1);
        if (may_be_cut)
            known.length = MIN(known.length, name.length);
        if (!text_equal(name, known))
            continue;
        struct debug_section *section = &object->dwarf[i];
        *section = (struct debug_section){.is_compressed = header_bytes > 0};
        section->is_cut =
            !extent_locate(slice, place, &place) ||
            !extent_locate(place, (struct extent){header_bytes, place.size_bytes - header_bytes},
                           &section->extent);
    }
}
