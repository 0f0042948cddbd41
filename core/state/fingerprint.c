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
#define LANES_PER_KIND 256
#define EARLY_ROWS 4096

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

static uint64_t add_row(uint64_t hash, sqlite3_stmt *row)
{
    for (int column = 0; column < sqlite3_column_count(row); column++)
        hash = add_number(add_text(hash, db_text(row, column)), (uint64_t)column);
    return hash;
}

static uint64_t add_rows(uint64_t hash, struct db *db, sqlite3_stmt *row)
{
    while (db_step(db, row))
        hash = add_row(hash, row);
    return hash;
}

/* A stream numbers an event when it first shows it, and a file when it has ended. So the two agree
 * on which events ended first, but not on their ids. */
#define FIRST_TO_END(table, end, detail, condition)                                              \
    "SELECT " end ", " detail ", pid, tid FROM " table " e LEFT JOIN ls_owner o ON o.id = owner" \
    " WHERE e.id <= ?1" condition " ORDER BY 1, 2, 3, 4 LIMIT ?2"
#define FIRST_SPANS(table)                                                                        \
    FIRST_TO_END(table, "start_ns + duration_ns",                                                 \
                 "start_ns || ifnull((SELECT ' ' || text FROM ls_string WHERE id = e.name), '')", \
                 " AND is_open IS NOT 1")

/* Fills in the keys of the start, and returns one for all the first events together. */
static uint64_t hash_start(struct trace *trace, struct fingerprint *fingerprint, bool is_part)
{
    static const char *const queries[] = {
        FIRST_TO_END("ls_sample", "time_ns", "weight", ""),
        FIRST_TO_END("ls_log", "time_ns", "level", ""),
        FIRST_SPANS("ls_interval"),
        FIRST_SPANS("ls_signpost"),
    };
    static const int64_t counts[] = {2, 8, 64};
    _Static_assert(COUNT_OF(queries) * COUNT_OF(counts) == START_KEY_COUNT, "one for each pair");
    uint64_t sum = 0;
    int64_t surest_count = 0;
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        uint64_t *keys = fingerprint->of_start + i * COUNT_OF(counts);
        uint64_t hash = add_number(FNV_BASIS, i);
        int64_t count = 0;
        sqlite3_stmt *row = DB_QUERY(&trace->db, queries[i], int_value(EARLY_ROWS),
                                     int_value(2 * counts[COUNT_OF(counts) - 1]));
        for (size_t step = 0; db_step(&trace->db, row);) {
            hash = add_row(hash, row);
            count++;
            if (step < COUNT_OF(counts) && count == counts[step])
                keys[step++] = hash;
        }
        sum += hash;
        /* The last events of a part may have been cut short with it. */
        for (size_t step = 0; is_part && step < COUNT_OF(counts); step++) {
            if (keys[step] && counts[step] > surest_count && (!step || 2 * counts[step] <= count)) {
                surest_count = counts[step];
                fingerprint->of_part = keys[step];
            }
        }
    }
    return sum;
}

/* An index gives the first two terms of the order. A third has SQLite sort all the lanes that tie.
 */
#define BUSIEST_LANES(detail, last_term)                                                \
    "SELECT busy, event_count, " detail " FROM ls_lane WHERE event_count AND kind = ?1" \
    " AND NOT ifnull(first_child, 0) ORDER BY 1 DESC, 2 DESC" last_term " LIMIT ?2"

/* Nothing here changes with the files' names, with symbols, or with the ids that a stream gives. */
static uint64_t hash_events(struct trace *trace, uint64_t of_first_events)
{
    static const char *const queries[] = {
        "SELECT run, target, start_unix_ns FROM runs WHERE is_loaded",
        "SELECT start_ns, end_ns FROM ls_trace",
        "SELECT pid, tid, process FROM ls_owner WHERE id <= 16 ORDER BY id",
        "SELECT time_ns, value FROM ls_counter WHERE id = 1",
    };
    struct db *db = &trace->db;
    uint64_t hash = add_number(FNV_BASIS, of_first_events);
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        hash = add_rows(hash, db, DB_ROWS(db, queries[i]));
    for (enum lane_kind kind = LANE_SAMPLES; kind <= LANE_COUNTER; kind++)
        hash = add_rows(hash, db,
                        DB_QUERY(db,
                                 kind == LANE_SIGNPOSTS ? BUSIEST_LANES("title", ", 3")
                                                        : BUSIEST_LANES("NULL", ""),
                                 int_value(kind), int_value(LANES_PER_KIND)));
    return hash;
}

/* 0 unless the run has a date, finer than the whole seconds that two could share by chance. */
static uint64_t hash_date(const struct trace *trace)
{
    const struct run_info *run = trace_loaded_run(trace);
    if (!trace->has_clock || run->start_unix_ns == NO_TIME || run->start_unix_ns % NS_PER_S == 0)
        return 0;
    return add_number(add_number(FNV_BASIS, (uint64_t)run->start_unix_ns),
                      (uint64_t)run->duration_ns);
}

struct fingerprint fingerprint_take(struct trace *trace, const struct load_request *request,
                                    bool is_part)
{
    struct fingerprint fingerprint = {0};
    const uint64_t of_first_events = hash_start(trace, &fingerprint, is_part);
    if (trace->is_growing)
        return fingerprint;
    const uint64_t of_files = hash_inputs(request, trace_loaded_run(trace)->number);
    const uint64_t of_date = hash_date(trace);
    fingerprint.of_events = of_date ? of_date : hash_events(trace, of_first_events);
    fingerprint.of_files = of_files ? of_files : fingerprint.of_events;
    return fingerprint;
}

/* The first run stands for the rest, since Instruments appends runs. */
struct fingerprint fingerprint_of_all_runs(const struct trace *trace,
                                           const struct load_request *request)
{
    const uint64_t of_files = trace->runs.count > 1 ? hash_inputs(request, LAST_RUN) : 0;
    const struct run_info *first = &trace->runs.items[0];
    if (!of_files || first->start_unix_ns == NO_TIME)
        return (struct fingerprint){of_files, of_files};
    return (struct fingerprint){add_number(FNV_BASIS, (uint64_t)first->start_unix_ns), of_files};
}
