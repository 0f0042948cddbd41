#include "import/symbols/survey.h"

#include "core/base/arith.h"
#include "core/base/file_tree.h"
#include "core/base/spill_file.h"
#include "import/common/io/folder.h"
#include "import/common/io/inflate.h"
#include "import/symbols/binary/macho.h"

#include <errno.h>
#include <unistd.h>

/* Enough to tell a file's kind; and to reach the UUID of a dSYM, which comes first. */
#define HEAD_BYTES 4096

/* One path, and the file within it that is being read. */
struct path_visit {
    struct survey *survey;
    struct survey_tally *tally;
    bool is_given;
    int64_t modified_ns;
};

static void note_unreadable(struct path_visit *visit, const char *path, const struct error *why)
{
    struct survey_tally *tally = visit->tally;
    if (!tally->unreadable_count++)
        tally->folder_length = (size_t)(text_basename(text_of(path)).data - path);
    error_set(&tally->first_unreadable, "%s: %s", path, why->message);
}

/* Counts an object, and returns whether it is to be kept. `uuid` may be NULL. */
static bool note_object(struct path_visit *visit, enum object_format format, const uint8_t *uuid)
{
    const struct survey *survey = visit->survey;
    visit->tally->object_count++;
    if (!visit->tally->first_uuid.text[0])
        visit->tally->first_uuid = format_uuid(uuid);
    return format == OBJECT_ELF ||
           (uuid && (!survey->wants || survey->wants(survey->context, uuid)));
}

/* Every file in perf's cache is called `elf`. */
static char *name_of(const char *path)
{
    const struct text name = text_basename(text_of(path));
    return text_copy(text_is(name, "elf") && strstr(path, "/.build-id/") ? TEXT("perf's copy")
                                                                         : name);
}

/* `shown_path` is what the user knows it by. */
static void add_objects(struct path_visit *visit, int descriptor, struct extent file,
                        const char *path, const char *shown_path)
{
    struct objects objects = {0};
    struct error why = {0};
    if (!objects_list_at(descriptor, file, &objects, &why))
        note_unreadable(visit, shown_path, &why);
    ARRAY_EACH (struct object, object, &objects) {
        if (!note_object(visit, object->format, object->has_uuid ? object->uuid : NULL))
            continue;
        ARRAY_PUSH(&visit->survey->files,
                   (struct symbol_file){xstrdup(path), name_of(shown_path), *object,
                                        visit->modified_ns, visit->is_given, visit->tally});
        *object = (struct object){0};
    }
    objects_clear(&objects);
}

/* ---- Archives ---- */

static bool goes_on(const struct survey *survey)
{
    return progress_report(&survey->progress, "Naming frames", FRACTION_UNKNOWN);
}

static bool is_worth_unpacking(struct path_visit *visit, struct text head)
{
    const struct survey *survey = visit->survey;
    uint8_t uuid[UUID_BYTES];
    if (survey->wants && macho_peek_uuid(head, uuid) && !survey->wants(survey->context, uuid))
        return note_object(visit, OBJECT_MACHO, uuid);
    return objects_may_be_in(head);
}

static bool unpack(struct path_visit *visit, struct source *member, const char *shown_path,
                   struct error *error)
{
    struct survey *survey = visit->survey;
    struct temp_file *unpacked = &survey->unpacked;
    if (!unpacked->path && !temp_file_create(unpacked, error))
        return false;
    const off_t start = lseek(unpacked->descriptor, 0, SEEK_END);
    char block[1 << 16];
    struct extent file = {(uint64_t)start, 0};
    for (size_t count; goes_on(survey) && (count = source_read(member, block, sizeof block));
         file.size_bytes += count)
        if (!spill_append(unpacked->descriptor, (struct text){block, count}, error))
            return false;
    if (source_failure(member))
        return FAIL(error, "%s", source_failure(member));

    const size_t count_before = survey->files.count;
    const int descriptor = extent_open(unpacked->path, &(struct extent){0}, error);
    if (descriptor < 0)
        return false;
    add_objects(visit, descriptor, file, unpacked->path, shown_path);
    close(descriptor);
    return survey->files.count > count_before || ftruncate(unpacked->descriptor, start) == 0 ||
           spill_fail(error, errno);
}

static void survey_member(struct path_visit *visit, struct folder *archive,
                          const struct folder_file *file, const char *path)
{
    char *shown_path = string_printf("%s/%s", path, file->path);
    struct error why = {0};
    struct source *member = folder_open_file(archive, file, &why);
    if (member && is_worth_unpacking(visit, source_peek(member, HEAD_BYTES))) {
        if (folder_file_inflates_too_far(file))
            inflation_fail(&why);
        else
            unpack(visit, member, shown_path, &why);
    } else if (member && source_failure(member)) {
        error_set(&why, "%s", source_failure(member));
    }
    if (error_is_set(&why))
        note_unreadable(visit, shown_path, &why);
    source_close(member);
    free(shown_path);
}

/* Returns whether the file is an archive, even a damaged one. */
static bool survey_archive(struct path_visit *visit, int descriptor, struct extent file,
                           const char *path)
{
    struct source *source = source_decompress(extent_source(descriptor, file));
    const struct text head = source_peek(source, HEAD_BYTES);
    const bool is_zip = folder_looks_like_zip(head), is_tar = folder_looks_like_tar(head);
    struct error why = {0};
    struct folder *archive = is_tar          ? folder_open_tar(source, &why)
                             : !is_zip       ? NULL
                             : source->inner ? folder_open_zip_stream(source, &why)
                                             : folder_open_zip(path, &why);
    source_close(source);
    if (error_is_set(&why))
        note_unreadable(visit, path, &why);
    for (size_t i = 0; archive && i < archive->files.count && goes_on(visit->survey); i++) {
        const struct folder_file *member = &archive->files.items[i];
        if (!member->is_alias && !member->is_broken_link &&
            (visit->is_given || strstr(member->path, "/DWARF/") ||
             text_ends_with(text_of(member->path), ".debug")))
            survey_member(visit, archive, member, path);
    }
    folder_close(archive);
    return is_zip || is_tar;
}

/* ---- Files and folders ---- */

bool is_named_as_dsym_zip(struct text name)
{
    return text_ends_with(name, ".zip") && text_contains(name, TEXT("dsym"));
}

static void survey_file(struct path_visit *visit, const char *path, bool may_be_archive)
{
    struct extent file;
    struct stat status;
    struct error why = {0};
    const int descriptor = extent_open(path, &file, &why);
    if (descriptor < 0) {
        if (error_is_set(&why))
            note_unreadable(visit, path, &why);
        return;
    }
    bool is_new = true;
    if (fstat(descriptor, &status) == 0) {
        file_identity(&visit->survey->seen, &status, &is_new);
        visit->modified_ns = file_modified_ns(&status);
    }
    if ((is_new || visit->is_given) &&
        !(may_be_archive && survey_archive(visit, descriptor, file, path)))
        add_objects(visit, descriptor, file, path, path);
    close(descriptor);
}

bool survey_path(struct survey *survey, const char *path, bool is_given, struct survey_tally *tally,
                 struct error *error)
{
    struct path_visit visit = {survey, tally, is_given};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        survey_file(&visit, path, true);
        return true;
    }
    struct folder *folder = folder_open_directory(path, error);
    if (!folder) {
        error_prefix(error, path);
        return false;
    }
    const char *slash = text_ends_with(text_of(path), "/") ? "" : "/";
    for (size_t i = 0; i < folder->files.count && goes_on(survey); i++) {
        char *file = string_printf("%s%s%s", path, slash, folder->files.items[i].path);
        survey_file(&visit, file, is_named_as_dsym_zip(text_basename(text_of(file))));
        free(file);
    }
    folder_close(folder);
    return true;
}

static int compare_files(const void *left, const void *right)
{
    const struct symbol_file *a = left, *b = right;
    const struct object *x = &a->object, *y = &b->object;
    int order = memcmp(x->uuid, y->uuid, UUID_BYTES);
    order = order ? order : COMPARE(x->has_only_exports, y->has_only_exports);
    order = order ? order : COMPARE(y->symbols.size_bytes, x->symbols.size_bytes);
    order = order ? order : COMPARE(b->is_given, a->is_given);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->path, b->path);
}

void survey_sort(struct survey *survey)
{
    ARRAY_SORT(&survey->files, compare_files);
}

void survey_clear(struct survey *survey)
{
    ARRAY_EACH (struct symbol_file, file, &survey->files) {
        free(file->path);
        free(file->name);
        ARRAY_CLEAR(&file->object.sections);
    }
    ARRAY_CLEAR(&survey->files);
    interner_clear(&survey->seen);
    temp_file_remove(&survey->unpacked);
}
