/* What a process had loaded before tracing began, of which dyld will say nothing. */
#ifndef IMPORT_RECORD_LOADED_H
#define IMPORT_RECORD_LOADED_H

#include "core/base/alloc.h"
#include "core/base/units.h"
#include "import/record/kernel.h"

struct mapped_image {
    uint64_t address, file_offset, inode;
    char *path;
};

struct loaded_code {
    int pid;
    ARRAY(struct mapped_image) images; /* those with files of their own */
    bool has_cache;
    uint8_t cache_uuid[UUID_BYTES];
    uint64_t cache_slide;
};

/* This takes root, and opens no file. */
void loaded_code_list(struct loaded_code *code, const struct kernel *kernel, int pid);

/* This opens the file, which is for the user to do. False if another has taken its place. */
bool mapped_image_read_uuid(const struct mapped_image *mapped, uint8_t uuid[UUID_BYTES]);

void loaded_code_clear(struct loaded_code *code);

#endif
