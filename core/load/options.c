#include "core/load/options.h"

#include "core/base/alloc.h"

#include <string.h>

void found_paths_clear(struct found_paths *paths)
{
    ARRAY_EACH (char *, path, paths)
        free(*path);
    ARRAY_CLEAR(paths);
}

struct path_list import_option_values(const struct import_options *options, const char *name)
{
    const struct import_option *option = options->items;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    return option->values;
}

const char *import_option_value(const struct import_options *options, const char *name)
{
    const struct path_list values = import_option_values(options, name);
    return values.count ? values.items[values.count - 1] : NULL;
}
