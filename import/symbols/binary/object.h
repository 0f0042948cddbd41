/* The little of a Mach-O or ELF object that naming an address takes. A dSYM and a separate debug
 * file hold an ordinary object with the symbols, the DWARF and none of the code.
 *
 * Files can be gigabytes and most of a folder's match nothing, so listing a file reads only its
 * headers. Objects are little-endian, 32 or 64 bits. */
#ifndef IMPORT_SYMBOLS_BINARY_OBJECT_H
#define IMPORT_SYMBOLS_BINARY_OBJECT_H

#include "core/base/alloc.h"
#include "core/base/units.h"
#include "import/symbols/binary/extent.h"

enum object_format {
    OBJECT_MACHO,
    OBJECT_ELF,
};

struct object_section {
    uint64_t offset, size_bytes; /* from the address that the object is loaded at */
    uint64_t file_offset;        /* of ELF code that the file holds, or 0 */
    bool is_code;
};

enum debug_section_id {
    DEBUG_INFO,
    DEBUG_ABBREV,
    DEBUG_LINE,
    DEBUG_LINE_STR,
    DEBUG_STR,
    DEBUG_STR_OFFSETS,
    DEBUG_ADDR,
    DEBUG_RANGES,
    DEBUG_RNGLISTS,
    DEBUG_SECTION_COUNT,
};

extern const char *const debug_section_names[DEBUG_SECTION_COUNT];

struct debug_section {
    struct extent extent; /* without the header of a compressed one */
    bool is_compressed;
    bool is_cut; /* so it has no extent */
};

/* A thin file, or one architecture of a universal one. Its extents are within the file, and known
 * to lie inside the object. */
struct object {
    enum object_format format;
    uint8_t uuid[UUID_BYTES]; /* of ELF, the start of the build id, padded with zeros */
    bool has_uuid;
    bool is_64_bit;
    bool marks_thumb;      /* in the low bit of an address */
    bool is_fixed;         /* ELF that runs at the addresses it was linked for */
    bool has_only_exports; /* ELF whose full table of symbols was stripped */
    bool shares_strings;   /* with all of a shared cache, so that they are too many to read */
    uint64_t load_address; /* as linked: that of __TEXT, or of the first segment */
    ARRAY(struct object_section) sections; /* by number, less one */
    struct extent symbols, strings, function_starts;
    uint64_t tables_address, tables_offset; /* of the segment of Mach-O that holds those three */
    struct debug_section dwarf[DEBUG_SECTION_COUNT];
};

struct objects {
    struct object *items;
    size_t count, capacity;
};

/* Whether a file that begins so may hold objects. */
bool objects_may_be_in(struct text head);

/* Adds the objects of a file, of which one of another kind has none. Fails if the file cannot be
 * read or is damaged, having added the objects that are sound. */
bool objects_list(const char *path, struct objects *objects, struct error *error);

/* The same for a file that is a part of another. */
bool objects_list_at(int descriptor, struct extent file, struct objects *objects,
                     struct error *error);

void objects_clear(struct objects *objects);

static inline bool object_has_dwarf(const struct object *object)
{
    return object->dwarf[DEBUG_INFO].extent.size_bytes || object->dwarf[DEBUG_INFO].is_cut;
}

/* Whether an offset from the load address lies in a section of code. */
bool object_has_code_at(const struct object *object, uint64_t offset);

/* For the two parsers: notes a section if its name is one of DWARF's. `place` counts from the start
 * of `slice`. `header_bytes` is 0 unless the section's flags say that it is compressed. */
void object_note_dwarf(struct object *object, struct text name, struct extent slice,
                       struct extent place, size_t header_bytes);

#endif
