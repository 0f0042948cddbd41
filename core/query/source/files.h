/* Finds and reads the source files that a trace names.
 *
 * Its paths are another machine's, so a file is found by the longest matching end of its path. They
 * are also untrusted. Only regular text files are read, and only those that really lie under the
 * working folder or one of `folders`, with no hidden name on the way down. */
#ifndef CORE_QUERY_SOURCE_FILES_H
#define CORE_QUERY_SOURCE_FILES_H

#include "core/query/calls/frames.h"

#define MAX_SOURCE_BYTES (16 << 20)
#define MAX_SEARCHED_ENTRIES 200000 /* under each folder, from the top down */

struct source_file {
    char *recorded_path;
    char *path;       /* absolute; NULL if it is not found, or if the trace itself holds the text */
    char *shown_path; /* from the working folder if it is under that, or else as recorded */
    struct buffer remark; /* why there is no text, or what to bear in mind; may be empty */
    struct buffer text;
    ARRAY(struct text) lines; /* without their ends; none if there is no text */
};

/* Start with the first four set. It borrows the folders' names. */
struct source_files {
    struct trace *trace;
    const char *const *folders;
    size_t folder_count;
    int64_t recorded_unix_ns; /* when the recording ended at the latest, or NO_TIME */

    ARRAY(struct source_file *) files;
};

/* The file of a frame. Never NULL, and valid until source_files_forget(). */
const struct source_file *source_files_get(struct source_files *files,
                                           const struct frame_info *frame);

/* Frees the files, so that they are read again when they are next wanted. */
void source_files_forget(struct source_files *files);

#endif
