/* Universal  big-endian: u32 magic, count; then for each image u32 CPU, subtype; offset and size,
 *            of 32 or 64 bits; alignment
 * Header     u32 magic, CPU, subtype, file type, command count, command bytes, flags; 4 more
 *            bytes if 64-bit
 * Command    u32 type, size, and a body */
#include "import/symbols/macho.h"

#include "core/base/arith.h"
#include "core/base/bytes.h"
#include "import/common/io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC_32 0xFEEDFACE
#define MAGIC_64 0xFEEDFACF
#define MAGIC_UNIVERSAL_32 0xCAFEBABE
#define MAGIC_UNIVERSAL_64 0xCAFEBABF
#define CPU_ARM_32 12

/* A Java class has the same magic, and then a version from 45 up. */
#define MAX_ARCHITECTURES 32

#define HEAD_BYTES (8 + 32 * MAX_ARCHITECTURES)
#define MAX_COMMANDS_BYTES (16 << 20)
#define MAX_SECTIONS 255 /* a symbol names its section in one byte */

enum command_type {
    COMMAND_SEGMENT_32 = 0x1,
    COMMAND_SYMBOLS = 0x2,
    COMMAND_SEGMENT_64 = 0x19,
    COMMAND_UUID = 0x1B,
    COMMAND_FUNCTION_STARTS = 0x26,
};

static bool read_at(int descriptor, struct macho_extent extent, struct buffer *into,
                    struct error *error)
{
    if (extent.size_bytes > MAX_WHOLE_FILE_BYTES)
        return FAIL(error, "the table at byte %" PRIu64 " is larger than the limit of %s",
                    extent.offset, format_bytes(MAX_WHOLE_FILE_BYTES).text);
    buffer_truncate(into, 0);
    while (into->length < extent.size_bytes) {
        const size_t wanted = (size_t)extent.size_bytes - into->length;
        const ssize_t count = pread(descriptor, buffer_reserve(into, wanted), wanted,
                                    (off_t)(extent.offset + into->length));
        if (count == 0 || (count < 0 && errno != EINTR))
            return FAIL(error, "%s", count ? strerror(errno) : "the file is cut short");
        buffer_advance(into, (size_t)MAX(count, 0));
    }
    return true;
}

/* Does not wait if the path is a pipe with no writer. */
static int open_file(const char *path, struct error *error)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        error_set(error, "%s", strerror(errno));
    return descriptor;
}

bool macho_read_extent(const char *path, struct macho_extent extent, struct buffer *into,
                       struct error *error)
{
    const int descriptor = open_file(path, error);
    if (descriptor < 0)
        return false;
    const bool is_read = read_at(descriptor, extent, into, error);
    close(descriptor);
    return is_read;
}

/* `part` counts from the start of `whole`. */
static bool locate(struct macho_extent whole, struct macho_extent part, struct macho_extent *found)
{
    if (part.offset > whole.size_bytes || part.size_bytes > whole.size_bytes - part.offset)
        return false;
    *found = (struct macho_extent){whole.offset + part.offset, part.size_bytes};
    return true;
}

/* An offset and a count of records. */
static bool read_table_place(struct bytes *body, struct macho_extent slice, size_t record_bytes,
                             struct macho_extent *table)
{
    const uint64_t offset = bytes_le32(body);
    const uint64_t count = bytes_le32(body);
    return locate(slice, (struct macho_extent){offset, count * record_bytes}, table);
}

static uint64_t read_address(struct bytes *in, const struct macho_image *image)
{
    return image->is_64_bit ? bytes_le64(in) : bytes_le32(in);
}

static void read_segment(struct bytes *body, struct macho_image *image)
{
    const struct text name = bytes_padded_string(body, 16);
    const uint64_t address = read_address(body, image);
    if (text_is(name, "__TEXT"))
        image->text_address = address;
    bytes_take(body, image->is_64_bit ? 32 : 20); /* its size, place in the file and protection */
    uint32_t section_count = bytes_le32(body);
    bytes_le32(body);
    for (; section_count && !body->failed && image->sections.count < MAX_SECTIONS;
         section_count--) {
        bytes_take(body, 32); /* two names */
        const uint64_t start = read_address(body, image);
        const uint64_t size_bytes = read_address(body, image);
        bytes_take(body, image->is_64_bit ? 32 : 28);
        ARRAY_PUSH(&image->sections, (struct macho_section){start, size_bytes});
    }
}

static bool read_command(struct bytes *commands, struct macho_extent slice,
                         struct macho_image *image)
{
    const uint32_t type = bytes_le32(commands);
    struct bytes body = bytes_of(bytes_take(commands, (uint64_t)bytes_le32(commands) - 8));
    switch (type) {
    case COMMAND_SEGMENT_32:
    case COMMAND_SEGMENT_64:
        read_segment(&body, image);
        break;
    case COMMAND_UUID:
        image->has_uuid = body.left >= UUID_BYTES;
        if (image->has_uuid)
            memcpy(image->uuid, body.next, UUID_BYTES);
        break;
    case COMMAND_SYMBOLS:
        if (!read_table_place(&body, slice, macho_symbol_bytes(image), &image->symbols) ||
            !read_table_place(&body, slice, 1, &image->strings))
            return false;
        break;
    case COMMAND_FUNCTION_STARTS:
        if (!read_table_place(&body, slice, 1, &image->function_starts))
            return false;
        break;
    default:
        break;
    }
    return !commands->failed && !body.failed;
}

static bool read_commands(struct text commands, uint32_t count, struct macho_extent slice,
                          struct macho_image *image, struct error *error)
{
    struct bytes in = bytes_of(commands);
    for (uint32_t i = 0; i < count; i++)
        if (!read_command(&in, slice, image))
            return FAIL(error,
                        "load command %" PRIu32 " of the image at byte %" PRIu64
                        " is damaged, or the file is cut short",
                        i, slice.offset);
    ARRAY_EACH (struct macho_section, section, &image->sections)
        section->offset -= image->text_address;
    return true;
}

/* Adds nothing for a slice of another kind, such as a static library. */
static bool add_image(int descriptor, struct macho_extent slice, struct macho_images *images,
                      struct error *error)
{
    struct buffer bytes = {0};
    bool is_read = read_at(
        descriptor, (struct macho_extent){slice.offset, MIN(slice.size_bytes, 32)}, &bytes, error);
    struct bytes header = bytes_of(buffer_text(&bytes));
    const uint32_t magic = bytes_le32(&header);
    if (is_read && (magic == MAGIC_32 || magic == MAGIC_64)) {
        struct macho_image image = {.is_64_bit = magic == MAGIC_64,
                                    .marks_thumb = bytes_le32(&header) == CPU_ARM_32};
        bytes_take(&header, 8);
        const uint32_t count = bytes_le32(&header);
        struct macho_extent commands = {image.is_64_bit ? 32 : 28, bytes_le32(&header)};
        if (commands.size_bytes > MAX_COMMANDS_BYTES || !locate(slice, commands, &commands))
            is_read = FAIL(error, "the image at byte %" PRIu64 " is cut short in its header",
                           slice.offset);
        is_read = is_read && read_at(descriptor, commands, &bytes, error) &&
                  read_commands(buffer_text(&bytes), count, slice, &image, error);
        if (is_read)
            ARRAY_PUSH(images, image);
        else
            ARRAY_CLEAR(&image.sections);
    }
    buffer_clear(&bytes);
    return is_read;
}

static bool add_images(int descriptor, struct macho_extent file, struct text head,
                       struct macho_images *images, struct error *error)
{
    struct bytes in = bytes_of(head);
    const uint64_t magic = bytes_be(&in, 4);
    const uint64_t count = bytes_be(&in, 4);
    if ((magic != MAGIC_UNIVERSAL_32 && magic != MAGIC_UNIVERSAL_64) || count > MAX_ARCHITECTURES)
        return add_image(descriptor, file, images, error);

    const size_t width = magic == MAGIC_UNIVERSAL_64 ? 8 : 4;
    bool is_sound = true;
    for (uint64_t i = 0; i < count; i++) {
        struct macho_extent slice;
        bytes_take(&in, 8);
        slice.offset = bytes_be(&in, width);
        slice.size_bytes = bytes_be(&in, width);
        bytes_take(&in, width);
        if (in.failed || !locate(file, slice, &slice))
            is_sound = FAIL(error, "architecture %" PRIu64 " lies past the end of the file", i + 1);
        else if (!add_image(descriptor, slice, images, error))
            is_sound = false;
    }
    return is_sound;
}

bool macho_list_images(const char *path, struct macho_images *images, struct error *error)
{
    const int descriptor = open_file(path, error);
    if (descriptor < 0)
        return false;
    struct stat status;
    const bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    const struct macho_extent file = {0, is_file ? (uint64_t)status.st_size : 0};
    struct buffer head = {0};
    const bool is_sound =
        read_at(descriptor, (struct macho_extent){0, MIN(file.size_bytes, HEAD_BYTES)}, &head,
                error) &&
        add_images(descriptor, file, buffer_text(&head), images, error);
    buffer_clear(&head);
    close(descriptor);
    return is_sound;
}

void macho_images_clear(struct macho_images *images)
{
    ARRAY_EACH (struct macho_image, image, images)
        ARRAY_CLEAR(&image->sections);
    ARRAY_CLEAR(images);
}
