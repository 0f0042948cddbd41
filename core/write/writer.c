/* The writer's life: start, progress, and the order in which a database is finished. */
#include "core/base/arith.h"
#include "core/store/format.h"
#include "core/write/internal.h"

struct writer *writer_new(const char *path, const struct writer_options *options,
                          struct error *error)
{
    struct writer *writer = xcalloc(1, sizeof *writer);
    writer->options = *options;
    writer->extent = (struct range){TIME_LIMIT_NS, 0};
    writer->facts.start_unix_ns = NO_TIME;
    writer->facts.target_pid = NO_PID;
    if (db_open(&writer->db, path, DB_WRITE))
        format_create(&writer->db);
    if (!db_ok(&writer->db)) {
        error_set(error, "cannot write %s: %s", path, writer->db.error.message);
        writer_free(writer);
        return NULL;
    }
    writer->bulk = bulk_new(&writer->db);
    mark_sort_init(&writer->sort, MARK_SORT_DEFAULT_LIMIT);
    strings_init(writer);
    owners_init(writer);
    stacks_init(writer);
    metrics_init(writer);
    events_init(writer);
    lanes_init(writer);
    return writer;
}

struct error *writer_spill_error(struct writer *writer)
{
    return &writer->spill_error;
}

void writer_check_scratch(struct writer *writer, const char *failure)
{
    if (failure)
        error_set(&writer->spill_error,
                  "cannot write a temporary file: %s; free some space or set TMPDIR", failure);
}

static bool has_stopped(struct writer *writer)
{
    writer_check_scratch(writer, mark_sort_failure(&writer->sort));
    return writer->is_cancelled || error_is_set(&writer->spill_error);
}

static bool explain_failure(struct writer *writer, struct error *error)
{
    if (writer->is_cancelled)
        return FAIL(error, "cancelled");
    if (error_is_set(&writer->spill_error))
        return FAIL(error, "%s", writer->spill_error.message);
    bulk_sync(writer->bulk);
    return FAIL(error, "cannot write the database: %s", writer->db.error.message);
}

bool writer_progress(struct writer *writer, const char *stage, double fraction, struct error *error)
{
    if (!progress_report(&writer->options.progress, stage, fraction))
        writer->is_cancelled = true;
    if (has_stopped(writer) || bulk_has_failed(writer->bulk))
        return explain_failure(writer, error);
    return true;
}

void writer_set_stream_hooks(struct writer *writer, struct stream_hooks hooks)
{
    writer->hooks = hooks;
    writer->has_hooks = writer->watcher.see != NULL;
}

void writer_ask_to_reread(struct writer *writer, int64_t late_count)
{
    writer->wants_rereading = true;
    writer->late_count += late_count;
}

bool writer_wants_rereading(const struct writer *writer)
{
    return writer->wants_rereading;
}

/* Events can lie so late that their clock must have begun long before the recording. */
struct range writer_extent(const struct writer *writer, int64_t duration_ns)
{
    const struct range events = writer->extent;
    const bool starts_late = !duration_ns && events.start_ns <= events.end_ns &&
                             events.start_ns / 100 > range_length(events);
    return (struct range){starts_late ? events.start_ns : 0, MAX(events.end_ns, duration_ns)};
}

static void clear_outline(void *db)
{
    db_script(db, "DELETE FROM ls_trace; DELETE FROM runs; DELETE FROM properties;"
                  "DELETE FROM warnings; DELETE FROM ls_input; DELETE FROM ls_metric;"
                  "DELETE FROM ls_cpu");
}

void writer_store_outline(struct writer *writer, struct range extent)
{
    bulk_run(writer->bulk, clear_outline, &writer->db);
    facts_store(writer, extent);
    metrics_store(writer);
    owners_store(writer);
}

bool writer_restore(struct writer *writer, struct db *saved, struct error *error)
{
    bulk_sync(writer->bulk);
    db_commit(&writer->db);
    writer->is_restored = db_copy(saved, sqlite3_db_filename(writer->db.handle, "main"),
                                  &writer->options.progress, error);
    return writer->is_restored;
}

bool writer_finish(struct writer *writer, struct error *error)
{
    if (writer->is_restored)
        return true;
    if (!writer_progress(writer, "Indexing", FRACTION_UNKNOWN, error))
        return false;
    const struct range extent = writer_extent(writer, facts_duration_ns(writer));
    if (facts_duration_ns(writer) && extent.end_ns / 10 > facts_duration_ns(writer) + NS_PER_S)
        writer_warn(writer, "events-after-run",
                    "the run lasted %s, but has events until %s; a time may be damaged",
                    format_duration(facts_duration_ns(writer)).text,
                    format_duration(extent.end_ns).text);
    events_close_open(writer, extent.end_ns);
    events_settle_spacing(writer);
    lanes_arrange(writer);
    stacks_flush(writer);
    bulk_seal(writer->bulk);
    events_store_late_stacks(writer);
    stacks_rank_functions(writer);
    stacks_clear(writer); /* early, since the summaries can use its memory */
    if (!lanes_summarize(writer, extent))
        writer->is_cancelled = true;
    for (lane_id id = ROOT_LANE; id < writer->lanes.count; id++)
        lane_store(&writer->db, &writer->lanes.items[id]);
    writer_store_outline(writer, extent);
    bulk_sync(writer->bulk);
    /* A watcher is better off with its last preview than with tracks that lack marks. */
    if (!has_stopped(writer))
        db_commit(&writer->db);
    if (has_stopped(writer) || !db_ok(&writer->db))
        return explain_failure(writer, error);
    return true;
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    bulk_free(writer->bulk);
    db_close(&writer->db);
    mark_sort_clear(&writer->sort);
    strings_clear(writer);
    owners_clear(writer);
    stacks_clear(writer);
    metrics_clear(writer);
    events_clear(writer);
    facts_clear(writer);
    lanes_clear(writer);
    free(writer);
}
