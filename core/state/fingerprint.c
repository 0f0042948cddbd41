/* Users' bookmarks are filed under these numbers, so how they are made must never change.
 * That is why the hash is FNV-1a, and not the one that the tables use, which may be tuned. */
#include "core/state/fingerprint.h"

#include "core/base/arith.h"
#include "core/base/file_tree.h"

#include <fcntl.h>
#include <unistd.h>

#define FNV_BASIS UINT64_C(0xCBF29CE484222325)
#define FNV_PRIME UINT64_C(0x100000001B3)

#define BLOCK_BYTES 16384
#define BLOCKS_PER_FILE 16
#define FILES_PER_FOLDER 4
#define MAX_HASHED_LANES 1024

static uint64_t add_text(uint64_t hash, struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (uint8_t)text.data[i]) * FNV_PRIME;
    return hash;
}

static uint64_t add_number(uint64_t hash, uint64_t number)
{
    for (int shift = 0; shift < 64; shift += 8)
        hash = (hash ^ (uint8_t)(number >> shift)) * FNV_PRIME;
    return hash;
}

/* All of a small file, and of a large one, blocks at even steps from the first to the last. */
static uint64_t hash_file(const char *path, int64_t size_bytes)
{
    const bool is_small = size_bytes <= (int64_t)BLOCKS_PER_FILE * BLOCK_BYTES;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    uint64_t hash = add_number(FNV_BASIS, (uint64_t)size_bytes);
    char block[BLOCK_BYTES];
    for (int64_t i = 0; i < BLOCKS_PER_FILE; i++) {
        const int64_t offset =
            is_small ? i * BLOCK_BYTES : (size_bytes - BLOCK_BYTES) * i / (BLOCKS_PER_FILE - 1);
        const ssize_t count = pread(descriptor, block, sizeof block, offset);
        if (count <= 0)
            break;
        hash = add_text(hash, (struct text){block, (size_t)count});
    }
    close(descriptor);
    return hash;
}

struct large_file {
    char *path; /* from the folder; or NULL */
    int64_t size_bytes;
};

struct folder_survey {
    uint64_t sum; /* which does not depend on the order of listing */
    struct large_file largest[FILES_PER_FOLDER];
};

static bool is_larger(struct large_file a, struct large_file b)
{
    if (!a.path || !b.path)
        return a.path != NULL;
    return a.size_bytes != b.size_bytes ? a.size_bytes > b.size_bytes : strcmp(a.path, b.path) < 0;
}

static bool survey_file(void *context, const char *path, const struct stat *status,
                        struct error *error)
{
    (void)error;
    struct folder_survey *survey = context;
    if (!S_ISREG(status->st_mode))
        return true;
    survey->sum += add_text(add_number(FNV_BASIS, (uint64_t)status->st_size), text_of(path));
    struct large_file file = {xstrdup(path), status->st_size};
    for (size_t i = 0; i < FILES_PER_FOLDER; i++) {
        if (is_larger(file, survey->largest[i])) {
            const struct large_file displaced = survey->largest[i];
            survey->largest[i] = file;
            file = displaced;
        }
    }
    free(file.path);
    return true;
}

/* The name and size of every file, and the content of the largest. */
static uint64_t hash_folder(const char *folder)
{
    struct folder_survey survey = {0};
    const bool is_whole = file_tree_walk(folder, survey_file, &survey, &(struct error){0});
    for (size_t i = 0; i < FILES_PER_FOLDER && survey.largest[i].path; i++) {
        char *path = string_printf("%s/%s", folder, survey.largest[i].path);
        survey.sum += hash_file(path, survey.largest[i].size_bytes);
        free(path);
        free(survey.largest[i].path);
    }
    return is_whole ? survey.sum : 0;
}

/* 0 unless all can be read again. A database needs no such key, since nothing imports it; and to
 * close a descriptor of it would drop SQLite's locks. */
static uint64_t hash_inputs(const struct load_request *request, int run)
{
    if (!request->inputs.count || !load_can_repeat(request))
        return 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < request->inputs.count; i++) {
        const char *path = request->inputs.items[i];
        struct stat status;
        if (strcmp(path, "-") == 0 || stat(path, &status) != 0)
            return 0;
        const uint64_t hash =
            S_ISDIR(status.st_mode) ? hash_folder(path) : hash_file(path, status.st_size);
        if (!hash)
            return 0;
        sum += hash;
    }
    /* With another timebase, the same bytes give other times. */
    return add_text(add_number(add_number(FNV_BASIS, sum), (uint64_t)run),
                    text_of(import_option_value(&request->options, "timebase")));
}

#define ENDS_OF(table, columns)                                                      \
    "SELECT id, " columns " FROM " table " WHERE id IN ((SELECT min(id) FROM " table \
    "), (SELECT max(id) FROM " table "))"

/* Nothing here changes with the files' names, or when symbols are added. */
static uint64_t hash_events(struct trace *trace)
{
    static const char *const queries[] = {
        "SELECT run, target, start_unix_ns FROM runs WHERE is_loaded",
        "SELECT start_ns, end_ns FROM ls_trace",
        "SELECT pid, tid, process FROM ls_owner WHERE id <= 16 ORDER BY id",
        ENDS_OF("ls_sample", "time_ns, weight"),
        ENDS_OF("ls_interval", "start_ns, duration_ns"),
        ENDS_OF("ls_signpost", "start_ns, duration_ns"),
        ENDS_OF("ls_log", "time_ns"),
        ENDS_OF("ls_counter", "time_ns, value"),
    };
    uint64_t hash = FNV_BASIS;
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        for (sqlite3_stmt *row = DB_ROWS(&trace->db, queries[i]); db_step(&trace->db, row);)
            for (int column = 0; column < sqlite3_column_count(row); column++)
                hash = add_number(add_text(hash, db_text(row, column)), i);

    uint64_t sum = 0;
    for (lane_id id = ROOT_LANE; id < MIN(trace->stored_lane_limit, MAX_HASHED_LANES); id++) {
        const struct lane *lane = trace_lane(trace, id);
        if (lane->first_child || !lane->event_count || lane->kind == LANE_LOAD)
            continue;
        const uint64_t name =
            add_text(FNV_BASIS, lane->kind == LANE_SIGNPOSTS ? text_of(lane->title) : NO_TEXT);
        sum += add_number(add_number(name, (uint64_t)lane->event_count), (uint64_t)lane->busy);
    }
    return add_number(hash, sum);
}

struct fingerprint fingerprint_take(struct trace *trace, const struct load_request *request)
{
    if (trace->is_growing)
        return (struct fingerprint){0};
    const uint64_t of_events = hash_events(trace);
    const uint64_t of_files = hash_inputs(request, trace_loaded_run(trace)->number);
    return (struct fingerprint){of_events, of_files ? of_files : of_events};
}
