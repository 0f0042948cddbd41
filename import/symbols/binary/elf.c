/* A word is 32 or 64 bits, as the file's class says.
 *
 * Header   magic, u8 class, byte order, 10 more; u16 type, machine; u32 version; words: entry,
 * place of the segments, of the sections; u32 flags; u16 its size; size and count of the segments,
 * of the sections; the number of the section that holds their names Segment  u32 type; u32 flags if
 * 64-bit; words: file offset, address; more Section  u32 name, type; words: flags, address, file
 * offset, size; u32 link; more Note     u32 size of its name, of its content, type; the two, each
 * padded to 4 bytes */
#include "import/symbols/binary/elf.h"

#include "core/base/arith.h"
#include "core/base/bytes.h"

#define CLASS_64 2
#define ORDER_LITTLE 1
#define TYPE_FIXED 2
#define TYPE_SHARED 3
#define MACHINE_ARM_32 40
#define SEGMENT_LOAD 1
#define NOTE_BUILD_ID 3

#define FLAG_CODE 0x4
#define FLAG_COMPRESSED 0x800

/* Those of real files are a few dozen bytes, other than the probes of SystemTap. */
#define MAX_NOTE_BYTES 4096

enum elf_section_type {
    SECTION_SYMBOLS = 2,
    SECTION_NOTES = 7,
    SECTION_NO_BYTES = 8,
    SECTION_EXPORTS = 11,
};

struct elf_table {
    uint64_t offset;
    size_t record_bytes, count;
};

struct elf_section {
    uint32_t name, type, link;
    uint64_t flags, address;
    struct extent place;
};

struct elf_reader {
    int descriptor;
    struct extent file;
    struct object object;
    struct buffer bytes; /* of whatever was read last */
    ARRAY(struct elf_section) sections;
    struct error *error;
};

static uint64_t read_word(struct bytes *in, const struct object *object)
{
    return object->is_64_bit ? bytes_le64(in) : bytes_le32(in);
}

static bool locate(struct elf_reader *elf, struct extent part, const char *what,
                   struct extent *found)
{
    return extent_locate(elf->file, part, found) ||
           FAIL(elf->error, "its %s lie past the end of the file", what);
}

static bool read_part(struct elf_reader *elf, struct extent part, const char *what)
{
    return locate(elf, part, what, &part) &&
           extent_read(elf->descriptor, part, &elf->bytes, elf->error);
}

static bool read_table(struct elf_reader *elf, struct elf_table table, const char *what)
{
    return read_part(elf, (struct extent){table.offset, table.record_bytes * table.count}, what);
}

static bool read_load_address(struct elf_reader *elf, struct elf_table segments)
{
    if (!read_table(elf, segments, "program headers"))
        return false;
    for (size_t i = 0; i < segments.count; i++) {
        struct bytes in = bytes_at(buffer_text(&elf->bytes), i * segments.record_bytes);
        if (bytes_le32(&in) == SEGMENT_LOAD) {
            bytes_take(&in, elf->object.is_64_bit ? 12 : 4);
            elf->object.load_address = read_word(&in, &elf->object);
            break;
        }
    }
    return true;
}

static bool read_sections(struct elf_reader *elf, struct elf_table sections)
{
    if (!read_table(elf, sections, "section headers"))
        return false;
    for (size_t i = 0; i < sections.count; i++) {
        struct bytes in = bytes_at(buffer_text(&elf->bytes), i * sections.record_bytes);
        struct elf_section section;
        section.name = bytes_le32(&in);
        section.type = bytes_le32(&in);
        section.flags = read_word(&in, &elf->object);
        section.address = read_word(&in, &elf->object);
        section.place.offset = read_word(&in, &elf->object);
        section.place.size_bytes = read_word(&in, &elf->object);
        section.link = bytes_le32(&in);
        if (in.failed)
            return FAIL(elf->error, "its section headers are damaged");
        ARRAY_PUSH(&elf->sections, section);
    }
    return true;
}

static bool read_build_id(struct elf_reader *elf, struct extent notes)
{
    notes.size_bytes = MIN(notes.size_bytes, MAX_NOTE_BYTES);
    if (!read_part(elf, notes, "notes"))
        return false;
    for (struct bytes in = bytes_of(buffer_text(&elf->bytes)); in.left;) {
        const uint64_t name_bytes = bytes_le32(&in), content_bytes = bytes_le32(&in);
        const uint32_t type = bytes_le32(&in);
        const struct text name = bytes_padded_string(&in, (name_bytes + 3) / 4 * 4);
        const struct text content = bytes_take(&in, content_bytes);
        if (content.length && type == NOTE_BUILD_ID && text_is(name, "GNU")) {
            memcpy(elf->object.uuid, content.data, MIN(content.length, UUID_BYTES));
            elf->object.has_uuid = true;
        }
        bytes_take(&in, -content_bytes % 4);
    }
    return true;
}

static bool locate_symbols(struct elf_reader *elf, const struct elf_section *table)
{
    elf->object.has_only_exports = table->type == SECTION_EXPORTS;
    if (table->link >= elf->sections.count)
        return FAIL(elf->error, "its table of symbols is damaged");
    return locate(elf, table->place, "symbols", &elf->object.symbols) &&
           locate(elf, elf->sections.items[table->link].place, "symbols", &elf->object.strings);
}

static bool use_sections(struct elf_reader *elf)
{
    struct object *object = &elf->object;
    const struct elf_section *table = NULL;
    for (size_t i = 1; i < elf->sections.count; i++) {
        const struct elf_section *section = &elf->sections.items[i];
        const bool is_code = section->flags & FLAG_CODE;
        const bool holds_code = is_code && section->type != SECTION_NO_BYTES;
        ARRAY_PUSH(&object->sections,
                   (struct object_section){section->address - object->load_address,
                                           section->place.size_bytes,
                                           holds_code ? section->place.offset : 0, is_code});
        if (section->type == SECTION_SYMBOLS || (section->type == SECTION_EXPORTS && !table))
            table = section;
        if (section->type == SECTION_NOTES && !object->has_uuid &&
            !read_build_id(elf, section->place))
            return false;
    }
    return !table || locate_symbols(elf, table);
}

static bool find_dwarf(struct elf_reader *elf, size_t names_number)
{
    if (names_number >= elf->sections.count)
        return true;
    if (!read_part(elf, elf->sections.items[names_number].place, "names of sections"))
        return false;
    const size_t header_bytes = elf->object.is_64_bit ? 24 : 12;
    ARRAY_EACH (const struct elf_section, section, &elf->sections) {
        struct bytes in = bytes_at(buffer_text(&elf->bytes), section->name);
        const struct text name = bytes_padded_string(&in, MIN(in.left, sizeof(struct label)));
        if (section->type != SECTION_NO_BYTES)
            object_note_dwarf(&elf->object, name, elf->file, section->place,
                              section->flags & FLAG_COMPRESSED ? header_bytes : 0);
    }
    return true;
}

bool elf_add_object(int descriptor, struct extent file, struct text head, struct objects *objects,
                    struct error *error)
{
    struct elf_reader elf = {descriptor, file, {OBJECT_ELF}, .error = error};
    struct object *object = &elf.object;
    struct elf_table segments, sections;
    struct bytes in = bytes_at(head, 4);
    object->is_64_bit = bytes_u8(&in) == CLASS_64;
    const uint8_t order = bytes_u8(&in);
    bytes_take(&in, 10);
    const uint16_t type = bytes_le16(&in);
    object->is_fixed = type == TYPE_FIXED;
    object->marks_thumb = bytes_le16(&in) == MACHINE_ARM_32;
    bytes_le32(&in);
    read_word(&in, object);
    segments.offset = read_word(&in, object);
    sections.offset = read_word(&in, object);
    bytes_take(&in, 6);
    segments.record_bytes = bytes_le16(&in);
    segments.count = bytes_le16(&in);
    sections.record_bytes = bytes_le16(&in);
    sections.count = bytes_le16(&in);
    const size_t names_number = bytes_le16(&in);
    if (in.failed)
        return FAIL(error, "it is cut short in its header");
    if (order != ORDER_LITTLE)
        return FAIL(error, "it is not little-endian");
    if (type != TYPE_FIXED && type != TYPE_SHARED)
        return true;

    const bool is_read = read_load_address(&elf, segments) && read_sections(&elf, sections) &&
                         use_sections(&elf) && find_dwarf(&elf, names_number);
    if (is_read)
        ARRAY_PUSH(objects, *object);
    else
        ARRAY_CLEAR(&object->sections);
    ARRAY_CLEAR(&elf.sections);
    buffer_clear(&elf.bytes);
    return is_read;
}
