/* The objects in files, folders and archives. */
#ifndef IMPORT_SYMBOLS_SURVEY_H
#define IMPORT_SYMBOLS_SURVEY_H

#include "core/base/hash.h"
#include "core/base/progress.h"
#include "core/base/temp_file.h"
#include "import/symbols/binary/object.h"

struct symbol_file {
    char *path; /* of the file that the object's extents are in */
    char *name; /* with no folder, since warnings are saved and shared */
    struct object object;
    int64_t modified_ns;
    bool is_given;                    /* by the user */
    const struct survey_tally *tally; /* that it was counted in, only to tell paths apart */
    bool is_matched;
};

/* What one path turned out to hold. */
struct survey_tally {
    size_t object_count, unreadable_count;
    struct label first_uuid;
    struct error first_unreadable; /* its path, and why */
    size_t folder_length;          /* of that path */
};

/* A zeroed one is empty, and keeps every object. */
struct survey {
    /* Optional. Mach-O is kept only if its UUID is wanted; ELF may be matched without one. */
    bool (*wants)(const void *context, const uint8_t *uuid);
    const void *context;
    struct progress progress;

    ARRAY(struct symbol_file) files;
    struct interner seen;      /* by device and inode */
    struct temp_file unpacked; /* the members of archives, end to end */
};

/* Adds to `files`. Fails only for a folder that cannot be listed. Of a path that the user did not
 * give, only the debug files of an archive are read, and nothing that has been seen. */
bool survey_path(struct survey *survey, const char *path, bool is_given, struct survey_tally *tally,
                 struct error *error);

/* Whether a file's name says that it is an archive of dSYMs. */
bool is_named_as_dsym_zip(struct text name);

/* Puts the files of one build together, the one with most symbols first. */
void survey_sort(struct survey *survey);

void survey_clear(struct survey *survey);

#endif
