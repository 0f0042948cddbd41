#include "import/symbols/nearby.h"

#include "core/base/file_tree.h"
#include "import/common/io/folder.h"
#include "import/symbols/survey.h"

#include <dirent.h>
#include <strings.h>
#include <unistd.h>

#define DWARF_FOLDER "Contents/Resources/DWARF"
#define MAX_FILES_IN_DSYM 16

/* As in App.app/Frameworks/Kit.framework/Versions/A/Kit. */
#define MAX_BUNDLE_DEPTH 6

struct listed_folder {
    char *path;
    struct interner names;
};

struct other_file {
    char *path;
    uint8_t uuid[UUID_BYTES];
};

enum candidate {
    CANDIDATE_PROGRAM,
    CANDIDATE_DEBUG_FILE, /* named after an image, so the user should hear if it is damaged */
    CANDIDATE_OTHER,      /* its UUID may come to be wanted */
};

static struct text uuid_key(const uint8_t *uuid)
{
    return (struct text){(const char *)uuid, UUID_BYTES};
}

static void add_found(struct nearby *nearby, const char *path)
{
    struct stat status;
    bool is_new = false;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        file_identity(&nearby->found_keys, &status, &is_new);
    if (is_new)
        ARRAY_PUSH(&nearby->found, xstrdup(path));
}

/* ---- Candidates ---- */

static void try_file(struct nearby *nearby, const char *path, enum candidate candidate)
{
    struct objects objects = {0};
    if (access(path, R_OK) == 0 && !objects_list(path, &objects, &(struct error){0}) &&
        candidate == CANDIDATE_DEBUG_FILE)
        add_found(nearby, path);
    ARRAY_EACH (const struct object, object, &objects) {
        if (object->has_uuid && interner_find(&nearby->wanted, KEY_OF(object->uuid))) {
            add_found(nearby, path);
        } else if (object->has_uuid && candidate == CANDIDATE_OTHER) {
            struct other_file other = {xstrdup(path)};
            memcpy(other.uuid, object->uuid, UUID_BYTES);
            ARRAY_PUSH(&nearby->others, other);
        }
    }
    objects_clear(&objects);
}

/* The file in a dSYM has the name that its program was linked under, which may have changed. */
static void try_dsym(struct nearby *nearby, const char *dsym, enum candidate candidate)
{
    char *path = string_printf("%s/" DWARF_FOLDER, dsym);
    DIR *folder = opendir(path);
    const struct dirent *entry;
    for (int count = 0; folder && count < MAX_FILES_IN_DSYM && (entry = readdir(folder)); count++) {
        char *file = string_printf("%s/%s", path, entry->d_name);
        if (entry->d_name[0] != '.')
            try_file(nearby, file, candidate);
        free(file);
    }
    if (folder)
        closedir(folder);
    free(path);
}

PRINTF_LIKE(3, 4)
static void try_path(struct nearby *nearby, enum candidate candidate, const char *format, ...)
{
    struct buffer path = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&path, format, arguments);
    va_end(arguments);
    if (text_ends_with(buffer_text(&path), ".dSYM"))
        try_dsym(nearby, path.data, candidate);
    else if (is_named_as_dsym_zip(text_basename(buffer_text(&path))))
        add_found(nearby, path.data);
    else
        try_file(nearby, path.data, candidate);
    buffer_clear(&path);
}

/* ---- Beside the trace ---- */

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void list_folder(struct nearby *nearby, const char *path, struct interner *seen)
{
    struct stat status;
    bool is_new = false;
    if (stat(path, &status) == 0)
        file_identity(seen, &status, &is_new);
    DIR *folder = is_new ? opendir(path) : NULL;
    if (!folder)
        return;
    struct listed_folder listed = {xstrdup(path)};
    struct found_paths others = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const struct text name = text_of(entry->d_name);
        interner_add(&listed.names, name, NULL);
        if (name.data[0] != '.' && (text_ends_with(name, ".dSYM") ||
                                    text_ends_with(name, ".debug") || is_named_as_dsym_zip(name)))
            ARRAY_PUSH(&others, text_copy(name));
    }
    closedir(folder);
    ARRAY_PUSH(&nearby->folders, listed);

    ARRAY_SORT(&others, compare_names);
    int zip_count = 0, file_count = 0;
    ARRAY_EACH (char *, name, &others)
        if (is_named_as_dsym_zip(text_of(*name)) ? zip_count++ < MAX_OTHER_ZIPS
                                                 : file_count++ < MAX_OTHER_DEBUG_FILES)
            try_path(nearby, CANDIDATE_OTHER, "%s/%s", path, *name);
    found_paths_clear(&others);
}

static void list_parent(struct nearby *nearby, const char *path, struct interner *seen)
{
    char *parent =
        text_copy((struct text){path, (size_t)(text_basename(text_of(path)).data - path)});
    list_folder(nearby, parent[0] ? parent : ".", seen);
    free(parent);
}

static bool is_zip(const char *path)
{
    struct extent file;
    struct buffer head = {0};
    const int descriptor = extent_open(path, &file, &(struct error){0});
    if (descriptor < 0)
        return false;
    const bool has_magic =
        extent_read(descriptor, (struct extent){0, sizeof "PK\3\4"}, &head, &(struct error){0}) &&
        folder_looks_like_zip(buffer_text(&head));
    close(descriptor);
    buffer_clear(&head);
    return has_magic;
}

/* An input may be a link to the trace, or a folder or zip that holds both it and the symbols. */
static void list_inputs(struct nearby *nearby)
{
    struct interner seen = {0};
    for (size_t i = 0; !nearby->is_listed && i < nearby->inputs.count; i++) {
        const char *input = nearby->inputs.items[i];
        char *resolved = strcmp(input, "-") == 0 ? NULL : realpath(input, NULL);
        if (!resolved)
            continue;
        list_parent(nearby, input, &seen);
        list_parent(nearby, resolved, &seen);
        if (is_zip(resolved))
            add_found(nearby, resolved);
        else
            list_folder(nearby, resolved, &seen);
        free(resolved);
    }
    nearby->is_listed = true;
    interner_clear(&seen);
}

static void look_in_folder(struct nearby *nearby, const struct listed_folder *folder,
                           struct text name)
{
    static const char *const bundles[] = {"", ".app", ".framework", ".appex", ".xpc", ".bundle"};
    static const char *const endings[] = {".dSYM", ".dSYM.zip", ".debug"};
    struct buffer entry = {0};
    for (size_t i = 0; i < COUNT_OF(bundles) * COUNT_OF(endings); i++) {
        buffer_set(&entry, name);
        buffer_add_string(&entry, bundles[i / COUNT_OF(endings)]);
        if (i % COUNT_OF(endings) == 0 && interner_find(&folder->names, buffer_text(&entry))) {
            static const char *const places[] = {"", "Contents/MacOS/"};
            try_path(nearby, CANDIDATE_PROGRAM, "%s/%s", folder->path, entry.data);
            for (size_t j = 0; i && j < COUNT_OF(places); j++)
                try_path(nearby, CANDIDATE_PROGRAM, "%s/%s/%s%.*s", folder->path, entry.data,
                         places[j], TEXT_ARGS(name));
        }
        buffer_add_string(&entry, endings[i % COUNT_OF(endings)]);
        if (interner_find(&folder->names, buffer_text(&entry)))
            try_path(nearby, CANDIDATE_DEBUG_FILE, "%s/%s", folder->path, entry.data);
    }
    buffer_clear(&entry);
}

/* ---- Beside the program ---- */

/* Merely asking about a path below one of these would reach the host that it names. */
static bool may_follow(struct text recorded_path)
{
    static const char *const automounts[] = {"/net/", "/afs/", "/Network/",
                                             "/System/Volumes/Data/net/"};
    for (size_t i = 0; i < COUNT_OF(automounts); i++)
        if (recorded_path.length >= strlen(automounts[i]) &&
            strncasecmp(recorded_path.data, automounts[i], strlen(automounts[i])) == 0)
            return false;
    return text_starts_with(recorded_path, "/") && !text_contains(recorded_path, TEXT("//")) &&
           !text_contains(recorded_path, TEXT("/./")) &&
           !text_contains(recorded_path, TEXT("/../"));
}

/* Xcode puts a dSYM beside the bundle that holds the program. */
static void look_beside_program(struct nearby *nearby, struct text path)
{
    const struct text name = text_basename(path);
    const struct text folder = {path.data, (size_t)(name.data - path.data)};
    try_path(nearby, CANDIDATE_DEBUG_FILE, "%.*s%.*s.debug", TEXT_ARGS(folder), TEXT_ARGS(name));
    try_path(nearby, CANDIDATE_DEBUG_FILE, "%.*s.debug/%.*s.debug", TEXT_ARGS(folder),
             TEXT_ARGS(name));
    struct text part = name;
    for (int depth = 0; depth < MAX_BUNDLE_DEPTH && part.length && part.data[0] != '/'; depth++) {
        const struct text above = {path.data, (size_t)(part.data - path.data)};
        if (!depth || memchr(part.data, '.', part.length))
            try_path(nearby, CANDIDATE_DEBUG_FILE, "%.*s%.*s.dSYM", TEXT_ARGS(above),
                     TEXT_ARGS(part));
        part = above.length ? text_basename(above) : NO_TEXT;
    }
}

/* ---- By build id ---- */

/* Only the first 16 bytes of the id are known, so its folder is searched for the rest. Debian's and
 * Fedora's packages have REST.debug there, and perf keeps what it recorded as REST/elf. */
static void look_in_store(struct nearby *nearby, const char *store, const uint8_t *uuid)
{
    char *path = string_printf("%s/.build-id/%02x", store, uuid[0]);
    const struct label rest = label_printf("%02x%02x%02x", uuid[1], uuid[2], uuid[3]);
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (!text_starts_with(text_of(entry->d_name), rest.text))
            continue;
        try_path(nearby, CANDIDATE_PROGRAM, "%s/%s", path, entry->d_name);
        try_path(nearby, CANDIDATE_PROGRAM, "%s/%s/elf", path, entry->d_name);
    }
    if (folder)
        closedir(folder);
    free(path);
}

static void want(struct nearby *nearby, const uint8_t *uuid)
{
    bool is_new;
    interner_add(&nearby->wanted, uuid_key(uuid), &is_new);
    if (!is_new)
        return;
    ARRAY_EACH (const struct other_file, other, &nearby->others)
        if (text_equal(KEY_OF(other->uuid), uuid_key(uuid)))
            add_found(nearby, other->path);
    look_in_store(nearby, "/usr/lib/debug", uuid);
    if (getenv("HOME")) {
        char *store = string_printf("%s/.debug", getenv("HOME"));
        look_in_store(nearby, store, uuid);
        free(store);
    }
}

void nearby_find(struct nearby *nearby, const struct image *image)
{
    if (image->uuid)
        want(nearby, image->uuid);
    list_inputs(nearby);
    if (!image->path.length)
        return;
    ARRAY_EACH (const struct listed_folder, folder, &nearby->folders)
        look_in_folder(nearby, folder, text_basename(image->path));
    if (may_follow(image->path)) {
        try_path(nearby, CANDIDATE_PROGRAM, "%.*s", TEXT_ARGS(image->path));
        look_beside_program(nearby, image->path);
    }
}

void nearby_clear(struct nearby *nearby)
{
    ARRAY_EACH (struct listed_folder, folder, &nearby->folders) {
        free(folder->path);
        interner_clear(&folder->names);
    }
    ARRAY_CLEAR(&nearby->folders);
    ARRAY_EACH (struct other_file, other, &nearby->others)
        free(other->path);
    ARRAY_CLEAR(&nearby->others);
    interner_clear(&nearby->wanted);
    interner_clear(&nearby->found_keys);
    found_paths_clear(&nearby->found);
}

static void find_for_given(struct nearby *nearby, const char *path)
{
    struct objects objects = {0};
    objects_list(path, &objects, &(struct error){0});
    ARRAY_EACH (const struct object, object, &objects)
        if (object->has_uuid && object->format == OBJECT_ELF)
            want(nearby, object->uuid);
    objects_clear(&objects);
    look_beside_program(nearby, text_of(path));
}

void nearby_find_all(const struct load_request *request, const struct image_paths *images,
                     struct found_paths *found)
{
    struct nearby nearby = {request->inputs};
    struct image image;
    for (size_t position = 0; image_paths_next(images, &position, &image);)
        if (image.uuid)
            want(&nearby, image.uuid);
    for (size_t i = 0; i < request->symbols.count; i++)
        find_for_given(&nearby, request->symbols.items[i]);
    for (size_t position = 0; image_paths_next(images, &position, &image);)
        nearby_find(&nearby, &image);
    *found = nearby.found;
    nearby.found = (struct found_paths){0};
    nearby_clear(&nearby);
}
