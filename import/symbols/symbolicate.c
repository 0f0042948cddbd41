#include "import/symbols/symbolicate.h"

#include "core/base/arith.h"
#include "core/base/file_tree.h"
#include "import/symbols/describe.h"

#include <ctype.h>

#define WHAT_TO_GIVE \
    "--symbols takes a dSYM, a program, a library or a debug file, or a folder or zip of them"
#define HOW_TO_PROVE \
    "record with `perf record --buildid-mmap` and print with `perf script --show-mmap-events`"

struct matching {
    struct frame_namer *namer;
    struct survey survey;
    int64_t recorded_ns; /* when the last input was written, or INT64_MAX */
};

/* ---- Matching ---- */

/* `prog.debug` and `prog-2` may be the image `prog`, and `libm.so` a link to `libm.so.6`. */
static bool is_named_after(const struct symbol_file *file, const struct stored_image *image)
{
    const size_t length = MIN(strlen(file->name), strlen(image->name));
    return length && strncmp(file->name, image->name, length) == 0 &&
           !isalnum((unsigned char)file->name[length]) &&
           (!image->name[length] || image->name[length] == '.');
}

/* An image with no UUID can be matched only with what the user gave, and only in perf's text. */
static bool may_be_of(const struct build *build, const struct stored_image *image)
{
    const struct object *object = &build->files->object;
    if (image->has_uuid)
        return object->has_uuid && memcmp(object->uuid, image->uuid, UUID_BYTES) == 0;
    bool is_given = false, has_name = false;
    for (size_t i = 0; object->format == OBJECT_ELF && i < build->count; i++) {
        is_given |= build->files[i].is_given;
        has_name |= is_named_after(&build->files[i], image);
    }
    return is_given && has_name;
}

static bool is_same_build(const struct object *a, const struct object *b)
{
    return a->has_uuid && b->has_uuid && memcmp(a->uuid, b->uuid, UUID_BYTES) == 0;
}

/* Start with a zeroed build. */
static bool next_build(const struct survey *survey, struct build *build)
{
    const size_t start =
        build->files ? (size_t)(build->files - survey->files.items) + build->count : 0;
    symbol_table_clear(&build->table);
    if (start == survey->files.count)
        return false;
    *build = (struct build){&survey->files.items[start], 1};
    while (start + build->count < survey->files.count &&
           is_same_build(&build->files->object, &build->files[build->count].object))
        build->count++;
    return true;
}

/* The first file that the user gave, or NULL. */
static const struct symbol_file *given_file(const struct build *build)
{
    for (size_t i = 0; i < build->count; i++)
        if (build->files[i].is_given)
            return &build->files[i];
    return NULL;
}

/* An edit can leave every function where it was. A copy or a debug file may well be newer than the
 * recording, but then the program itself is still there to vouch for it. */
static bool check_unproven(const struct matching *matching, const struct build *build,
                           const struct frame_places *places, struct error *doubt)
{
    const char *name = given_file(build)->name;
    if (places->misplaced)
        return FAIL(doubt,
                    "%s was not used, since it is not the build that was recorded: it does not "
                    "have %.*s where the recording does",
                    name, TEXT_ARGS(frame_namer_text(matching->namer, places->misplaced)));
    for (size_t i = 0; i < build->count; i++)
        if (build->files[i].modified_ns <= matching->recorded_ns)
            return true;
    return FAIL(doubt,
                "%s was not used, since it is newer than the recording, which has no build id; if "
                "it is the same build, `touch` the recording, or else " HOW_TO_PROVE,
                name);
}

/* Says why a file that the user gave was of less use than they will have hoped. */
static void explain_shortfall(struct frame_namer *namer, const struct stored_image *image,
                              const struct build *build, size_t changed_count)
{
    const char *name = given_file(build)->name;
    const bool is_elf = build->files->object.format == OBJECT_ELF;
    const char *companion = is_elf ? "debug file" : "dSYM";
    size_t unnamed_count = 0, lined_count = 0;
    bool has_dwarf = false;
    ARRAY_EACH (const struct stored_frame, frame, &image->frames) {
        unnamed_count += !frame->call.symbol;
        lined_count += frame->call.line > 0;
    }
    for (size_t i = 0; i < build->count; i++)
        has_dwarf |= object_has_dwarf(&build->files[i].object);

    if (!changed_count && unnamed_count && !has_dwarf)
        frame_namer_report(namer, SEVERITY_WARNING, "symbols-missing", unnamed_count,
                           "%s matches an image but has no symbol for its unnamed frames; if it is "
                           "stripped, give its %s",
                           name, companion);
    else if (!has_dwarf && !lined_count && image->frames.count)
        frame_namer_report(namer, changed_count ? SEVERITY_NOTE : SEVERITY_WARNING,
                           "symbols-no-dwarf", 1,
                           "%s has no DWARF, and so gives no lines; give its %s, or build with -g",
                           name, companion);
    else if (!changed_count && !lined_count && image->frames.count)
        frame_namer_report(namer, SEVERITY_WARNING, "symbols-missing", image->frames.count,
                           "%s matches an image but has nothing for its frames%s", name,
                           is_elf ? "; give the program too, and " HOW_TO_PROVE : "");
}

static bool try_build(struct matching *matching, const struct stored_image *image,
                      struct build *build, struct error *doubt)
{
    struct frame_namer *namer = matching->namer;
    struct frame_places places = {0};
    frame_namer_read_frames(namer);
    describe_read_table(namer, build);
    places_find(&places, namer, image, build);
    const bool is_right = image->has_uuid || check_unproven(matching, build, &places, doubt);
    const size_t changed_count = is_right ? describe_places(namer, build, &places) : 0;
    if (changed_count && !image->has_uuid)
        frame_namer_report(namer, SEVERITY_WARNING, WARNING_SYMBOLS_UNPROVEN, changed_count,
                           "the recording has no build id, so %s is taken to be the build that "
                           "ran; to be sure, " HOW_TO_PROVE,
                           given_file(build)->name);
    if (is_right && given_file(build))
        explain_shortfall(namer, image, build, changed_count);
    ARRAY_CLEAR(&places);
    return is_right;
}

static void name_image(struct matching *matching, const struct stored_image *image)
{
    struct error doubt = {0};
    bool is_done = false;
    for (struct build build = {0}; next_build(&matching->survey, &build);) {
        if (!may_be_of(&build, image))
            continue;
        for (size_t i = 0; i < build.count; i++)
            build.files[i].is_matched = true;
        is_done = is_done || try_build(matching, image, &build, &doubt);
    }
    if (!is_done && error_is_set(&doubt))
        frame_namer_report(matching->namer, SEVERITY_WARNING, "symbols-other-build", 1, "%s",
                           doubt.message);
}

/* ---- Paths ---- */

static void warn_unreadable(struct frame_namer *namer, const struct survey_tally *tally)
{
    if (tally->unreadable_count)
        frame_namer_report(
            namer, SEVERITY_WARNING, "symbols-unreadable", tally->unreadable_count,
            "files of symbols cannot be read, the first %s",
            text_skip(text_of(tally->first_unreadable.message), tally->folder_length).data);
}

static bool survey_given(struct matching *matching, const char *path, struct survey_tally *tally,
                         struct error *error)
{
    struct survey *survey = &matching->survey;
    if (!survey_path(survey, path, true, tally, error))
        return false;
    warn_unreadable(matching->namer, tally);
    if (tally->object_count ||
        !progress_report(&survey->progress, "Naming frames", FRACTION_UNKNOWN))
        return true;
    if (tally->unreadable_count)
        return FAIL(error, "%s; copy or build it again", tally->first_unreadable.message);
    struct stat status;
    const bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    return FAIL(error, "%s %s Mach-O file or ELF program; " WHAT_TO_GIVE, path,
                is_folder || text_ends_with(text_of(path), ".zip") ? "holds no" : "is not a");
}

static void warn_if_unmatched(const struct matching *matching, const char *path,
                              const struct survey_tally *tally)
{
    ARRAY_EACH (const struct symbol_file, file, &matching->survey.files)
        if (file->tally == tally && file->is_matched)
            return;
    char *holds = !tally->first_uuid.text[0] ? xstrdup("no UUID")
                  : tally->object_count == 1
                      ? string_printf("UUID %s", tally->first_uuid.text)
                      : string_printf("UUID %s and %zu more", tally->first_uuid.text,
                                      tally->object_count - 1);
    frame_namer_report(
        matching->namer, SEVERITY_WARNING, "symbols-unmatched", 1,
        "%.*s matches no image of this trace: it has %s; `lanescope info` lists the UUIDs "
        "that are wanted",
        TEXT_ARGS(text_basename(text_of(path))), holds);
    free(holds);
}

static int64_t last_written_ns(struct path_list inputs)
{
    int64_t last_ns = 0;
    for (size_t i = 0; i < inputs.count; i++) {
        struct stat status;
        if (strcmp(inputs.items[i], "-") == 0 || stat(inputs.items[i], &status) != 0 ||
            !S_ISREG(status.st_mode))
            return INT64_MAX;
        last_ns = MAX(last_ns, file_modified_ns(&status));
    }
    return last_ns;
}

static bool is_in_trace(const void *namer, const uint8_t *uuid)
{
    return frame_namer_has_image(namer, uuid);
}

bool symbolicate(const struct load_request *request, struct path_list found,
                 struct frame_namer *namer, struct error *error)
{
    const struct path_list given = request->symbols;
    struct matching matching = {
        namer, {is_in_trace, namer, frame_namer_progress(namer)}, last_written_ns(request->inputs)};
    struct survey_tally *tallies = xcalloc(given.count, sizeof *tallies), of_found = {0};
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < given.count; i++)
        is_sound = survey_given(&matching, given.items[i], &tallies[i], error);
    for (size_t i = 0; is_sound && i < found.count; i++)
        survey_path(&matching.survey, found.items[i], false, &of_found, &(struct error){0});
    warn_unreadable(namer, &of_found);

    survey_sort(&matching.survey);
    ARRAY_EACH (const struct stored_image, image, frame_namer_images(namer))
        if (is_sound &&
            progress_report(&matching.survey.progress, "Naming frames", FRACTION_UNKNOWN))
            name_image(&matching, image);
    for (size_t i = 0; is_sound && i < given.count; i++)
        warn_if_unmatched(&matching, given.items[i], &tallies[i]);
    survey_clear(&matching.survey);
    free(tallies);
    return is_sound;
}
