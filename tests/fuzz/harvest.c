/* Turns the tests' fixtures into seeds. Linked into the tests with --wrap, it stands before each
 * parser, and keeps what that accepts in the folder FUZZ_SEEDS. */
#include "import/import.h"
#include "import/instruments/archive/typedstream.h"
#include "import/instruments/metadata/keyed.h"
#include "import/instruments/metadata/symbol_archive.h"
#include "import/kdebug/container.h"
#include "import/package/expression.h"
#include "import/symbols/binary/object.h"
#include "import/symbols/demangle/demangle.h"
#include "import/symbols/shared_cache.h"
#include "tests/fuzz/pack.h"
#include "tests/fuzz/wrap.h"
#include "tui/commands/dispatch.h"

#include <inttypes.h>
#include <unistd.h>

#define MAX_SEED_BYTES 16384

/* Some tests import thousands of near copies. */
#define MAX_IMPORTS_KEPT 200

static bool keep(bool is_accepted, const char *target, struct text seed)
{
    const char *folder = getenv("FUZZ_SEEDS");
    /* A test that stands in for sudo gives up root, and with it the right to write there. */
    if (folder && !getenv("SUDO_UID") && is_accepted && seed.length <= MAX_SEED_BYTES) {
        char *path = string_printf("%s/%s/%016" PRIx64, folder, target, hash_text(seed));
        write_file(path, seed);
        free(path);
    }
    return is_accepted;
}

WRAP(bool, demangle, struct text name, struct buffer *out)
{
    return keep(__real_demangle(name, out), "demangle", name);
}

WRAP(bool, expression_parse, struct expression *expression, const char *source,
     const struct interner *variables, struct error *error)
{
    return keep(__real_expression_parse(expression, source, variables, error), "expression",
                text_of(source));
}

WRAP(bool, keyed_init, struct keyed *archive, struct text bytes, struct error *error)
{
    return keep(__real_keyed_init(archive, bytes, error), "plist", bytes);
}

WRAP(bool, symbol_archive_parse, struct symbol_archive *archive)
{
    return keep(__real_symbol_archive_parse(archive), "symbols", buffer_text(&archive->bytes));
}

WRAP(bool, typedstream_init, struct typedstream *stream, struct text bytes, struct error *error)
{
    return keep(__real_typedstream_init(stream, bytes, error), "typedstream", bytes);
}

WRAP(bool, objects_list_at, int descriptor, struct extent file, struct objects *objects,
     struct error *error)
{
    if (!__real_objects_list_at(descriptor, file, objects, error))
        return false;
    struct buffer content = {0};
    if (objects->count && file.size_bytes <= MAX_SEED_BYTES &&
        extent_read(descriptor, file, &content, &(struct error){0})) {
        keep(true, objects->items->format == OBJECT_ELF ? "elf" : "macho", buffer_text(&content));
        keep(object_has_dwarf(objects->items), "dwarf", buffer_text(&content));
    }
    buffer_clear(&content);
    return true;
}

WRAP(void, shared_caches_add_folder, struct shared_caches *caches, const char *folder)
{
    __real_shared_caches_add_folder(caches, folder);
    char *path = string_printf("%s/dyld_shared_cache_arm64e", folder);
    struct buffer content = {0};
    if (access(path, R_OK) == 0)
        read_file(path, &content);
    keep(content.length, "cache", buffer_text(&content));
    buffer_clear(&content);
    free(path);
}

static const char *target_for(const struct pack *pack)
{
    const char *target = NULL;
    ARRAY_EACH (const struct packed_file, file, pack) {
        if (strcmp(file->path, "--package") == 0)
            return "package";
        if (strstr(file->path, "corespace/") || strstr(file->path, ".atrc"))
            target = "bundle";
        else if (!target && typedstream_has_signature(buffer_text(&file->content)))
            target = "archive";
    }
    const struct text head = text_trim(buffer_text(&pack->items[0].content));
    if (target)
        return target;
    if (container_probe(head))
        return "kdebug";
    if (text_contains(head, TEXT("\"callStackRootFrames\"")))
        return "metrickit";
    if (text_contains(head, TEXT("\"preprocessedProfileVersion\"")))
        return "samply";
    if (text_contains(head, TEXT("\nSteps:")))
        return "spindump";
    if (text_starts_with(head, "{") || text_starts_with(head, "["))
        return "json";
    return text_starts_with(head, "<") || pack->items[0].path[0] ? "xctrace" : "text";
}

static void add_option(struct pack *pack, const char *option, struct path_list paths)
{
    struct buffer content = {0};
    if (paths.count) {
        read_file(paths.items[0], &content);
        pack_add(pack, option, buffer_text(&content));
    }
    buffer_clear(&content);
}

WRAP(bool, import_all, const struct load_request *request, struct writer *writer,
     struct error *error)
{
    static int kept_count;
    const bool is_imported = __real_import_all(request, writer, error);
    if (!is_imported || kept_count++ >= MAX_IMPORTS_KEPT)
        return is_imported;
    struct pack pack = {0};
    struct buffer seed = {0};
    bool is_packed = true;
    for (size_t i = 0; i < request->inputs.count; i++)
        is_packed = is_packed && pack_add_input(&pack, request->inputs.items[i]);
    if (is_packed && pack.count) {
        add_option(&pack, "--package", import_option_values(&request->options, "package"));
        add_option(&pack, "--codes", import_option_values(&request->options, "codes"));
        pack_encode(&pack, &seed);
        keep(true, target_for(&pack), buffer_text(&seed));
    }
    buffer_clear(&seed);
    pack_clear(&pack);
    return true;
}

WRAP(int, cli_run, int argc, const char *const *argv, const struct loader *loader, FILE *out,
     FILE *err)
{
    for (int i = 1; i < argc; i++) {
        const char *keys = strcmp(argv[i - 1], "--keys") == 0 ? argv[i] : NULL;
        if (text_starts_with(text_of(argv[i]), "--keys="))
            keys = argv[i] + strlen("--keys=");
        char *seed = string_printf("\xBB%s", keys ? keys : "");
        keep(keys && strlen(keys) < 60, "typed", text_of(seed));
        free(seed);
    }
    return __real_cli_run(argc, argv, loader, out, err);
}
