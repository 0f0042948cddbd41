#include "import/symbols/symbol_files.h"

#include "import/symbols/binary/symbol_table.h"

static void survey_rest(struct symbol_files *files, struct path_list paths, size_t *done_count,
                        bool is_given)
{
    for (; *done_count < paths.count; ++*done_count)
        survey_path(&files->survey, paths.items[*done_count], is_given, &(struct survey_tally){0},
                    &(struct error){0});
}

static struct symbol_table read_table(struct symbol_files *files, const struct image *image)
{
    nearby_find(&files->nearby, image);
    survey_rest(files, files->paths, &files->given_count, true);
    survey_rest(files, found_paths_list(&files->nearby.found), &files->found_count, false);
    survey_sort(&files->survey);
    struct symbol_table table = {0};
    ARRAY_EACH (const struct symbol_file, file, &files->survey.files) {
        if (!file->object.has_uuid || memcmp(file->object.uuid, image->uuid, UUID_BYTES) != 0)
            continue;
        if (symbol_table_read(&table, file->path, &file->object, &(struct error){0}))
            break;
        symbol_table_clear(&table);
    }
    return table;
}

const struct symbol_table *symbol_files_table(struct symbol_files *files, const struct image *image)
{
    bool is_new;
    const uint32_t number =
        interner_add(&files->uuids, (struct text){(const char *)image->uuid, UUID_BYTES}, &is_new);
    if (is_new) {
        const struct symbol_table table =
            number <= MAX_LISTED_IMAGES ? read_table(files, image) : (struct symbol_table){0};
        ARRAY_PUSH(&files->tables, table);
    }
    return &files->tables.items[number - 1];
}

const char *symbol_files_find(struct symbol_files *files, const struct image *image,
                              uint64_t offset)
{
    return symbol_table_find(symbol_files_table(files, image), offset);
}

void symbol_files_clear(struct symbol_files *files)
{
    ARRAY_EACH (struct symbol_table, table, &files->tables)
        symbol_table_clear(table);
    ARRAY_CLEAR(&files->tables);
    interner_clear(&files->uuids);
    survey_clear(&files->survey);
    nearby_clear(&files->nearby);
}
