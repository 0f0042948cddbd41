/* Universal  big-endian: u32 magic, count; then for each object u32 CPU, subtype; offset and size,
 *            of 32 or 64 bits; alignment
 * Header     u32 magic, CPU, subtype, file type, command count, command bytes, flags; 4 more
 *            bytes if 64-bit
 * Command    u32 type, size, and a body
 * Section    its name and its segment's; address and size; u32 file offset, alignment, two for
 *            relocations, flags; 8 or 12 more bytes */
#include "import/symbols/binary/macho.h"

#include "core/base/arith.h"
#include "core/base/bytes.h"

#include <inttypes.h>

#define MAGIC_32 0xFEEDFACE
#define MAGIC_64 0xFEEDFACF
#define MAGIC_UNIVERSAL_32 0xCAFEBABE
#define MAGIC_UNIVERSAL_64 0xCAFEBABF
#define CPU_ARM_32 12

#define MAX_HEADER_BYTES 32
#define MAX_COMMANDS_BYTES (16 << 20)
#define MAX_SECTIONS 255 /* a symbol names its section in one byte */

#define SECTION_HAS_INSTRUCTIONS 0x80000400 /* only those, or some */

enum command_type {
    COMMAND_SEGMENT_32 = 0x1,
    COMMAND_SYMBOLS = 0x2,
    COMMAND_SEGMENT_64 = 0x19,
    COMMAND_UUID = 0x1B,
    COMMAND_FUNCTION_STARTS = 0x26,
};

struct macho_header {
    uint32_t command_count;
    struct extent commands; /* within the slice */
};

/* An offset and a count of records. */
static bool read_table_place(struct bytes *body, struct extent slice, size_t record_bytes,
                             struct extent *table)
{
    const uint64_t offset = bytes_le32(body);
    const uint64_t count = bytes_le32(body);
    return extent_locate(slice, (struct extent){offset, count * record_bytes}, table);
}

static uint64_t read_address(struct bytes *in, const struct object *object)
{
    return object->is_64_bit ? bytes_le64(in) : bytes_le32(in);
}

static void read_section(struct bytes *body, struct extent slice, struct object *object)
{
    const struct text name = bytes_padded_string(body, MACHO_NAME_BYTES);
    const struct text segment = bytes_padded_string(body, MACHO_NAME_BYTES);
    const uint64_t start = read_address(body, object);
    const uint64_t size_bytes = read_address(body, object);
    const struct extent place = {bytes_le32(body), size_bytes};
    bytes_take(body, 12);
    const bool is_code = bytes_le32(body) & SECTION_HAS_INSTRUCTIONS;
    bytes_take(body, object->is_64_bit ? 12 : 8);
    if (text_is(segment, "__DWARF"))
        object_note_dwarf(object, name, slice, place, 0);
    if (object->sections.count < MAX_SECTIONS)
        ARRAY_PUSH(&object->sections,
                   (struct object_section){start, size_bytes, .is_code = is_code});
}

static void read_segment(struct bytes *body, struct extent slice, struct object *object)
{
    const struct text name = bytes_padded_string(body, MACHO_NAME_BYTES);
    const uint64_t address = read_address(body, object);
    if (text_is(name, "__TEXT"))
        object->load_address = address;
    read_address(body, object); /* its size */
    const uint64_t file_offset = read_address(body, object);
    if (text_is(name, "__LINKEDIT")) {
        object->tables_address = address;
        object->tables_offset = file_offset;
    }
    bytes_take(body, object->is_64_bit ? 16 : 12); /* its size in the file, and protection */
    uint32_t section_count = bytes_le32(body);
    bytes_le32(body);
    for (; section_count && !body->failed; section_count--)
        read_section(body, slice, object);
}

static bool read_command(struct bytes *commands, struct extent slice, struct object *object)
{
    const uint32_t type = bytes_le32(commands);
    struct bytes body = bytes_of(bytes_take(commands, (uint64_t)bytes_le32(commands) - 8));
    switch (type) {
    case COMMAND_SEGMENT_32:
    case COMMAND_SEGMENT_64:
        read_segment(&body, slice, object);
        break;
    case COMMAND_UUID:
        object->has_uuid = body.left >= UUID_BYTES;
        if (object->has_uuid)
            memcpy(object->uuid, body.next, UUID_BYTES);
        break;
    case COMMAND_SYMBOLS:
        if (!read_table_place(&body, slice, macho_symbol_bytes(object), &object->symbols) ||
            !read_table_place(&body, slice, 1, &object->strings))
            return false;
        break;
    case COMMAND_FUNCTION_STARTS:
        if (!read_table_place(&body, slice, 1, &object->function_starts))
            return false;
        break;
    default:
        break;
    }
    return !commands->failed && !body.failed;
}

static bool read_commands(struct text commands, uint32_t count, struct extent slice,
                          struct object *object, struct error *error)
{
    struct bytes in = bytes_of(commands);
    for (uint32_t i = 0; i < count; i++)
        if (!read_command(&in, slice, object))
            return FAIL(error,
                        "load command %" PRIu32 " of the image at byte %" PRIu64
                        " is damaged, or the file is cut short",
                        i, slice.offset);
    ARRAY_EACH (struct object_section, section, &object->sections)
        section->offset -= object->load_address;
    return true;
}

/* False for bytes of another kind, such as a static library. */
static bool read_header(struct text head, struct object *object, struct macho_header *header)
{
    struct bytes in = bytes_of(head);
    const uint32_t magic = bytes_le32(&in);
    *object = (struct object){.format = OBJECT_MACHO,
                              .is_64_bit = magic == MAGIC_64,
                              .marks_thumb = bytes_le32(&in) == CPU_ARM_32};
    bytes_take(&in, 8);
    header->command_count = bytes_le32(&in);
    header->commands = (struct extent){object->is_64_bit ? 32 : 28, bytes_le32(&in)};
    return magic == MAGIC_32 || magic == MAGIC_64;
}

static bool add_object(int descriptor, struct extent slice, struct objects *objects,
                       struct error *error)
{
    struct buffer bytes = {0};
    struct object object;
    struct macho_header header;
    bool is_read = extent_read(
        descriptor, (struct extent){slice.offset, MIN(slice.size_bytes, MAX_HEADER_BYTES)}, &bytes,
        error);
    if (is_read && read_header(buffer_text(&bytes), &object, &header)) {
        struct extent commands = {0};
        if (header.commands.size_bytes > MAX_COMMANDS_BYTES ||
            !extent_locate(slice, header.commands, &commands))
            is_read = FAIL(error, "the image at byte %" PRIu64 " is cut short in its header",
                           slice.offset);
        is_read = is_read && extent_read(descriptor, commands, &bytes, error) &&
                  read_commands(buffer_text(&bytes), header.command_count, slice, &object, error);
        if (is_read)
            ARRAY_PUSH(objects, object);
        else
            ARRAY_CLEAR(&object.sections);
    }
    buffer_clear(&bytes);
    return is_read;
}

static bool is_universal(struct text head)
{
    struct bytes in = bytes_of(head);
    const uint64_t magic = bytes_be(&in, 4);
    return (magic == MAGIC_UNIVERSAL_32 || magic == MAGIC_UNIVERSAL_64) &&
           bytes_be(&in, 4) <= MACHO_MAX_ARCHITECTURES;
}

bool macho_has_magic(struct text head)
{
    return is_universal(head) || read_header(head, &(struct object){0}, &(struct macho_header){0});
}

bool macho_add_objects(int descriptor, struct extent file, struct text head,
                       struct objects *objects, struct error *error)
{
    if (!is_universal(head))
        return add_object(descriptor, file, objects, error);

    struct bytes in = bytes_of(head);
    const size_t width = bytes_be(&in, 4) == MAGIC_UNIVERSAL_64 ? 8 : 4;
    const uint64_t count = bytes_be(&in, 4);
    bool is_sound = true;
    for (uint64_t i = 0; i < count; i++) {
        struct extent slice;
        bytes_take(&in, 8);
        slice.offset = bytes_be(&in, width);
        slice.size_bytes = bytes_be(&in, width);
        bytes_take(&in, width);
        if (in.failed || !extent_locate(file, slice, &slice))
            is_sound = FAIL(error, "architecture %" PRIu64 " lies past the end of the file", i + 1);
        else if (!add_object(descriptor, slice, objects, error))
            is_sound = false;
    }
    return is_sound;
}

bool macho_read_head(struct text head, struct object *object)
{
    struct macho_header header;
    return read_header(head, object, &header) &&
           read_commands(text_skip(head, header.commands.offset), header.command_count,
                         (struct extent){0, UINT64_MAX}, object, &(struct error){0});
}

bool macho_peek_uuid(struct text head, uint8_t uuid[UUID_BYTES])
{
    struct object object;
    macho_read_head(head, &object);
    ARRAY_CLEAR(&object.sections);
    memcpy(uuid, object.uuid, UUID_BYTES);
    return object.has_uuid;
}
