/* A tar as a folder. It can only be read from the front, so its files are copied to a temporary
 * one, where they lie end to end. */
#include "core/base/arith.h"
#include "core/base/spill_file.h"
#include "import/common/io/folder_builder.h"
#include "import/common/io/inflate.h"
#include "import/common/io/unpack.h"

#include <archive_entry.h>
#include <errno.h>
#include <unistd.h>

#define HEADER_BYTES 512
#define SUM_OFFSET 148
#define SUM_BYTES 8
#define MAGIC_OFFSET 257

/* How far the decompressors may have read ahead of a file. */
#define READ_AHEAD_BYTES (128 << 10)

/* In octal, with its own bytes counted as spaces. */
static bool has_its_sum(const char *header)
{
    char stored[SUM_BYTES + 1] = "";
    memcpy(stored, header + SUM_OFFSET, SUM_BYTES);
    unsigned long sum = 0;
    for (size_t i = 0; i < HEADER_BYTES; i++)
        sum += i >= SUM_OFFSET && i < SUM_OFFSET + SUM_BYTES ? ' ' : (uint8_t)header[i];
    return strtoul(stored, NULL, 8) == sum;
}

/* A v7 tar has no magic, and a damaged one has the wrong sum. */
bool folder_looks_like_tar(struct text head)
{
    const struct text magic = text_skip(head, MAGIC_OFFSET);
    return (head.length >= HEADER_BYTES && has_its_sum(head.data)) ||
           (magic.length >= 8 &&
            (memcmp(magic.data, "ustar\0", 6) == 0 || memcmp(magic.data, "ustar  \0", 8) == 0));
}

static bool fail_as_damaged(const struct unpacker *tar, struct error *error)
{
    struct error why = {0};
    unpacker_fail(tar, "the tar", &why);
    return inflation_check(tar->source, error) &&
           FAIL(error, "%s; copy or download it again", why.message);
}

static bool copy_member(struct folder_builder *builder, struct unpacker *tar, const char *name,
                        struct error *error)
{
    struct folder *folder = builder->folder;
    struct folder_file file = {.place = builder->unpacked_bytes};
    const uint64_t taken_before = source_packed_bytes(tar->source);
    char block[UNPACK_BLOCK_BYTES];
    for (la_ssize_t count; (count = archive_read_data(tar->reader, block, sizeof block));) {
        folder->outermost_bytes = source_outermost_bytes(tar->source);
        if (count < 0)
            return fail_as_damaged(tar, error);
        if (!folder_builder_admit(builder, (uint64_t)count, error) ||
            !spill_append(fileno(folder->spill), (struct text){block, (size_t)count}, error))
            return false;
        file.size_bytes += (uint64_t)count;
    }
    const uint64_t packed_bytes = source_packed_bytes(tar->source) - taken_before;
    return folder_builder_add_file(builder, name, file, packed_bytes + READ_AHEAD_BYTES, error);
}

static bool add_entry(struct folder_builder *builder, struct unpacker *tar,
                      struct archive_entry *entry, struct error *error)
{
    const char *name = archive_entry_pathname(entry);
    const char *hard_link = archive_entry_hardlink(entry), *link = archive_entry_symlink(entry);
    if (!name)
        return fail_as_damaged(tar, error);
    if (hard_link || link)
        return folder_builder_add_link(builder, name, hard_link ? hard_link : link, hard_link,
                                       error);
    return archive_entry_filetype(entry) != AE_IFREG || copy_member(builder, tar, name, error);
}

static bool list_entries(struct folder_builder *builder, struct unpacker *tar, struct error *error)
{
    if (!unpacker_open(tar))
        return fail_as_damaged(tar, error);
    /* A name that the locale cannot spell gets a warning, and comes as it is. */
    struct archive_entry *entry;
    int code;
    while ((code = archive_read_next_header(tar->reader, &entry)) == ARCHIVE_OK ||
           code == ARCHIVE_WARN)
        if (!add_entry(builder, tar, entry, error))
            return false;
    /* A compressor's checksum comes after the padding. */
    while (code == ARCHIVE_EOF && source_read(tar->source, tar->block, sizeof tar->block))
        continue;
    return (code == ARCHIVE_EOF && !source_failure(tar->source)) || fail_as_damaged(tar, error);
}

struct folder *folder_open_tar(struct source *source, struct error *error)
{
    struct folder *folder = xcalloc(1, sizeof *folder);
    struct folder_builder builder = {folder};
    struct unpacker *tar = xcalloc(1, sizeof *tar);
    tar->source = source;
    tar->reader = archive_read_new();
    archive_read_support_format_tar(tar->reader);
    /* Its files may be padded, so they are judged one by one, as those of a zip are. */
    source->inflation.stretch_bytes = source->inflation.stretch_bytes ? PADDED_ARCHIVE_BYTES : 0;
    folder->spill = spill_open_stream();
    const bool is_listed =
        folder->spill ? list_entries(&builder, tar, error) : spill_fail(error, errno);
    archive_read_free(tar->reader);
    free(tar);
    return folder_builder_finish(&builder, is_listed, error);
}

struct tar_member {
    struct source base;
    int descriptor;
    uint64_t offset;
};

static size_t read_member(struct source *source, char *into, size_t most)
{
    const struct tar_member *self = (struct tar_member *)source;
    const ssize_t count =
        pread(self->descriptor, into, (size_t)MIN(most, source->size_bytes - source->read_bytes),
              (off_t)(self->offset + source->read_bytes));
    if (count < 0)
        spill_fail(&source->error, errno);
    return count < 0 ? 0 : (size_t)count;
}

struct source *tar_open_member(struct folder *folder, const struct folder_file *file)
{
    static const struct source_type type = {read_member};
    struct tar_member *self = xcalloc(1, sizeof *self);
    *self = (struct tar_member){{&type}, fileno(folder->spill), file->place};
    return &self->base;
}
