/* How a zip or a tar becomes a folder. For folder.c, zip.c and tar.c alone. */
#ifndef IMPORT_COMMON_IO_FOLDER_BUILDER_H
#define IMPORT_COMMON_IO_FOLDER_BUILDER_H

#include "import/common/io/folder.h"

/* Start with `folder` set. */
struct folder_builder {
    struct folder *folder;
    uint64_t unpacked_bytes;
    ARRAY(struct archive_link) links;
};

/* Counts bytes against the limit on all that the outermost file may make. */
bool folder_builder_admit(struct folder_builder *builder, uint64_t size_bytes, struct error *error);

/* `file` gives the size and the place, and took `packed_bytes` in the archive. */
bool folder_builder_add_file(struct folder_builder *builder, const char *name,
                             struct folder_file file, uint64_t packed_bytes, struct error *error);

/* A hard link's target starts from the top, and a symbolic one's from the link's own folder. */
bool folder_builder_add_link(struct folder_builder *builder, const char *name, const char *target,
                             bool is_hard, struct error *error);

/* Gives the folder, or closes it if the listing has failed. */
struct folder *folder_builder_finish(struct folder_builder *builder, bool is_listed,
                                     struct error *error);

/* Of the sorted names of one file, leaves the best unmarked. */
void folder_mark_aliases(struct folder *folder);

/* These are given a file that is there. */
struct source *zip_open_member(struct folder *folder, const struct folder_file *file,
                               struct error *error);
struct source *tar_open_member(struct folder *folder, const struct folder_file *file);

#endif
