#include "import/symbols/symbolicate.h"

#include "core/base/arith.h"
#include "import/common/io/folder.h"
#include "import/symbols/demangle/demangle.h"
#include "import/symbols/symbol_table.h"

#include <sys/stat.h>

#define WHAT_TO_GIVE "--symbols takes a dSYM, a Mach-O file or a folder of them"

/* An image that the trace ran, and the file that has it. */
struct matched_image {
    char *path;
    struct macho_image image;
};

struct matches {
    struct matched_image *items;
    size_t count, capacity;
};

/* What one PATH turned out to hold. */
struct survey {
    size_t image_count, match_count, unreadable_count;
    struct label first_uuid;
    struct error first_unreadable; /* its path, and why */
    size_t folder_length;          /* of that path */
};

/* Warnings are saved and shared, so they name no folder. */
#define FILE_NAME(path) TEXT_ARGS(text_basename(text_of(path)))

static void survey_file(const char *path, const struct frame_namer *namer, struct survey *survey,
                        struct matches *matches)
{
    struct macho_images images = {0};
    struct error why = {0};
    if (!macho_list_images(path, &images, &why)) {
        if (!survey->unreadable_count++)
            survey->folder_length = (size_t)(text_basename(text_of(path)).data - path);
        error_set(&survey->first_unreadable, "%s: %s", path, why.message);
    }
    ARRAY_EACH (struct macho_image, image, &images) {
        survey->image_count++;
        if (image->has_uuid && !survey->first_uuid.text[0])
            survey->first_uuid = format_uuid(image->uuid);
        if (image->has_uuid && frame_namer_has_image(namer, image->uuid)) {
            survey->match_count++;
            ARRAY_PUSH(matches, (struct matched_image){xstrdup(path), *image});
            *image = (struct macho_image){0};
        }
    }
    macho_images_clear(&images);
}

static bool survey_folder(const char *path, struct frame_namer *namer, struct survey *survey,
                          struct matches *matches, struct error *error)
{
    struct folder *folder = folder_open_directory(path, error);
    if (!folder) {
        error_prefix(error, path);
        return false;
    }
    const char *slash = text_ends_with(text_of(path), "/") ? "" : "/";
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < folder->files.count; i++) {
        char *file = string_printf("%s%s%s", path, slash, folder->files.items[i].path);
        survey_file(file, namer, survey, matches);
        free(file);
        goes_on = frame_namer_progress(namer, FRACTION_UNKNOWN, error);
    }
    folder_close(folder);
    return goes_on;
}

static void warn_unmatched(const char *path, const struct survey *survey, struct frame_namer *namer)
{
    char *holds = !survey->first_uuid.text[0] ? xstrdup("no UUID")
                  : survey->image_count == 1
                      ? string_printf("UUID %s", survey->first_uuid.text)
                      : string_printf("UUID %s and %zu more", survey->first_uuid.text,
                                      survey->image_count - 1);
    frame_namer_report(
        namer, SEVERITY_WARNING, "symbols-unmatched", 1,
        "%.*s matches no image of this trace: it has %s; `lanescope info` lists the UUIDs "
        "that are wanted",
        FILE_NAME(path), holds);
    free(holds);
}

static bool find_matches(const char *path, struct frame_namer *namer, struct matches *matches,
                         struct error *error)
{
    struct survey survey = {0};
    struct stat status;
    const bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    if (!is_folder)
        survey_file(path, namer, &survey, matches);
    else if (!survey_folder(path, namer, &survey, matches, error))
        return false;

    if (!survey.image_count && survey.unreadable_count)
        return FAIL(error, "%s; copy or build it again", survey.first_unreadable.message);
    if (!survey.image_count)
        return FAIL(error, "%s %s Mach-O file; " WHAT_TO_GIVE ", not zipped", path,
                    is_folder ? "holds no" : "is not a");
    if (survey.unreadable_count)
        frame_namer_report(
            namer, SEVERITY_WARNING, "symbols-unreadable", survey.unreadable_count,
            "files of symbols cannot be read, the first %s",
            text_skip(text_of(survey.first_unreadable.message), survey.folder_length).data);
    if (!survey.match_count)
        warn_unmatched(path, &survey, namer);
    return true;
}

struct lookup {
    struct symbol_table table;
    const char *raw_symbol; /* the last one found, which the next offset often shares */
    struct buffer symbol;
};

static bool find_symbol(void *context, uint64_t image_offset, struct frame_name *name)
{
    struct lookup *lookup = context;
    const char *found = symbol_table_find(&lookup->table, image_offset);
    if (!found)
        return false;
    const struct text raw_symbol = {found, strnlen(found, MAX_TEXT_BYTES)};
    if (found != lookup->raw_symbol) {
        lookup->raw_symbol = found;
        buffer_truncate(&lookup->symbol, 0);
        /* The linker's name for the C function `main` is `_main`. */
        if (!demangle(raw_symbol, &lookup->symbol))
            buffer_add(&lookup->symbol, text_skip(raw_symbol, found[0] == '_' && found[1]));
    }
    *name = (struct frame_name){raw_symbol, buffer_text(&lookup->symbol)};
    return true;
}

static void apply_match(const struct matched_image *match, bool is_best, struct frame_namer *namer)
{
    const uint8_t *uuid = match->image.uuid;
    if (!frame_namer_count_unnamed(namer, uuid))
        return;
    struct lookup lookup = {0};
    struct error why = {0};
    size_t named;
    if (!symbol_table_read(&lookup.table, match->path, &match->image, &why))
        frame_namer_report(namer, SEVERITY_WARNING, "symbols-unreadable", 1, "%.*s: %s",
                           FILE_NAME(match->path), why.message);
    else if ((named = frame_namer_apply(namer, uuid, find_symbol, &lookup)))
        frame_namer_report(namer, SEVERITY_NOTE, "symbols-added", named,
                           "frames were named from %.*s", FILE_NAME(match->path));
    else if (is_best)
        frame_namer_report(
            namer, SEVERITY_WARNING, "symbols-missing", frame_namer_count_unnamed(namer, uuid),
            "%.*s matches an image but has no symbol for its unnamed frames; if it is "
            "stripped, give its dSYM",
            FILE_NAME(match->path));
    symbol_table_clear(&lookup.table);
    buffer_clear(&lookup.symbol);
}

/* A program and its dSYM share a UUID, and the one with more symbols goes first. */
static int compare_matches(const void *left, const void *right)
{
    const struct matched_image *a = left, *b = right;
    const int by_uuid = memcmp(a->image.uuid, b->image.uuid, UUID_BYTES);
    const int by_symbols = COMPARE(b->image.symbols.size_bytes, a->image.symbols.size_bytes);
    return by_uuid ? by_uuid : by_symbols ? by_symbols : strcmp(a->path, b->path);
}

bool symbolicate(struct path_list paths, struct frame_namer *namer, struct error *error)
{
    struct matches matches = {0};
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < paths.count; i++)
        goes_on = find_matches(paths.items[i], namer, &matches, error);

    ARRAY_SORT(&matches, compare_matches);
    for (size_t i = 0; goes_on && i < matches.count; i++) {
        const struct matched_image *match = &matches.items[i];
        const bool is_best = !i || memcmp(match[-1].image.uuid, match->image.uuid, UUID_BYTES) != 0;
        apply_match(match, is_best, namer);
        goes_on = frame_namer_progress(namer, (double)(i + 1) / (double)matches.count, error);
    }
    ARRAY_EACH (struct matched_image, match, &matches) {
        free(match->path);
        ARRAY_CLEAR(&match->image.sections);
    }
    ARRAY_CLEAR(&matches);
    return goes_on;
}
