/* What the command line passes on to import/, with nothing between knowing what it means. */
#ifndef CORE_LOAD_OPTIONS_H
#define CORE_LOAD_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

struct path_list {
    const char *const *items;
    size_t count;
};

/* A list that owns its paths. A zeroed one is empty. */
struct found_paths {
    char **items;
    size_t count, capacity;
};

static inline struct path_list found_paths_list(const struct found_paths *paths)
{
    return (struct path_list){(const char *const *)paths->items, paths->count};
}

void found_paths_clear(struct found_paths *paths);

/* An option of the command line that only import/ understands, under its long name. */
struct import_option {
    const char *name;
    struct path_list values;
    bool names_files;
};

#define MAX_IMPORT_OPTIONS 8

/* The first with no name ends them. */
struct import_options {
    struct import_option items[MAX_IMPORT_OPTIONS + 1];
};

/* All the values that an option was given, or the last, which is NULL if there is none. */
struct path_list import_option_values(const struct import_options *options, const char *name);
const char *import_option_value(const struct import_options *options, const char *name);

#endif
