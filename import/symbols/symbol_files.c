#include "import/symbols/symbol_files.h"

#include "core/base/file_tree.h"
#include "import/symbols/symbol_table.h"

struct listed_image {
    char *path;
    struct macho_image image;
    bool is_read;
    struct symbol_table table;
};

static void clear_image(struct listed_image *shelved)
{
    free(shelved->path);
    ARRAY_CLEAR(&shelved->image.sections);
    symbol_table_clear(&shelved->table);
}

/* A program and its dSYM share a UUID, and the one with more symbols is kept. */
static void survey_file(struct symbol_files *files, const char *path)
{
    struct macho_images images = {0};
    macho_list_images(path, &images, &(struct error){0});
    ARRAY_EACH (struct macho_image, image, &images) {
        const uint32_t number = interner_add(&files->uuids, KEY_OF(image->uuid), NULL);
        ARRAY_RESIZE(&files->images, files->uuids.ends.count);
        struct listed_image *shelved = &files->images.items[number - 1];
        if (image->has_uuid && image->symbols.size_bytes > shelved->image.symbols.size_bytes) {
            clear_image(shelved);
            *shelved = (struct listed_image){xstrdup(path), *image};
            *image = (struct macho_image){0};
        }
    }
    macho_images_clear(&images);
}

struct folder_survey {
    struct symbol_files *files;
    const char *folder;
};

static bool survey_member(void *context, const char *name, const struct stat *status,
                          struct error *error)
{
    const struct folder_survey *survey = context;
    (void)status, (void)error;
    char *path = string_printf("%s/%s", survey->folder, name);
    survey_file(survey->files, path);
    free(path);
    return true;
}

const char *symbol_files_find(struct symbol_files *files, const uint8_t *uuid, uint64_t offset)
{
    for (size_t i = 0; !files->is_surveyed && i < files->paths.count; i++) {
        struct folder_survey survey = {files, files->paths.items[i]};
        if (!file_tree_walk(survey.folder, survey_member, &survey, &(struct error){0}))
            survey_file(files, survey.folder);
    }
    files->is_surveyed = true;
    const uint32_t number =
        interner_find(&files->uuids, (struct text){(const char *)uuid, UUID_BYTES});
    struct listed_image *shelved = number ? &files->images.items[number - 1] : NULL;
    if (!shelved || !shelved->path)
        return NULL;
    if (!shelved->is_read &&
        !symbol_table_read(&shelved->table, shelved->path, &shelved->image, &(struct error){0}))
        symbol_table_clear(&shelved->table);
    shelved->is_read = true;
    return symbol_table_find(&shelved->table, offset);
}

void symbol_files_clear(struct symbol_files *files)
{
    ARRAY_EACH (struct listed_image, shelved, &files->images)
        clear_image(shelved);
    ARRAY_CLEAR(&files->images);
    interner_clear(&files->uuids);
}
