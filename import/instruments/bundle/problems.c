#include "import/instruments/bundle/problems.h"

#include "core/base/db.h"
#include "core/base/spill_file.h"
#include "core/base/temp_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define FILE_NAME "RunIssues.storedata"
#define TYPE_ERROR 0

/* The file is anybody's, and ZISSUE may be a view that never ends. */
#define MAX_STEPS 1000000

/* Type 2 is a remark that every run has. A failure to start causes the other failures. */
#define SELECT_PROBLEMS                                                                      \
    "SELECT ZTYPE, substr(ZMESSAGE, 1, 500), total(max(ZCOUNT, 1)), min(ZRELATIVETIMESTAMP)" \
    " FROM ZISSUE WHERE ZTYPE IN (0, 1) GROUP BY 1, 2"                                       \
    " ORDER BY 1, ZMESSAGE NOT LIKE 'Failed to start%', 4, 2 DESC LIMIT 20"

static int gives_up(void *context)
{
    (void)context;
    return true;
}

static bool copy_file(struct folder *folder, const struct folder_file *file, const char *path,
                      struct error *error)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return spill_fail(error, errno);
    struct source *source = folder_open_file(folder, file, error);
    const bool is_copied = source && source_copy(source, descriptor, error);
    source_close(source);
    close(descriptor);
    return is_copied;
}

static void report_rows(struct db *db, struct writer *writer, struct error *failure)
{
    sqlite3_progress_handler(db->handle, MAX_STEPS, gives_up, NULL);
    sqlite3_stmt *row = DB_ROWS(db, SELECT_PROBLEMS);
    for (int number = 1; db_step(db, row); number++) {
        const struct text message = text_trim(db_text(row, 1));
        const bool is_error = db_int(row, 0) == TYPE_ERROR;
        const bool is_loss =
            text_contains(message, TEXT("lost events")) || text_contains(message, TEXT("dropped"));
        const struct label name = label_printf("%s:%d",
                                               is_error  ? WARNING_RECORDING_FAILED
                                               : is_loss ? "recording-lost-events"
                                                         : "recording-problem",
                                               number);
        const struct label when = is_loss ? label_printf(" lost events, first at %s",
                                                         format_duration(db_int(row, 3)).text)
                                          : label_printf("%s", "");
        writer_report(writer, is_loss ? SEVERITY_LOSS : SEVERITY_WARNING, name.text, db_int(row, 2),
                      "Instruments reported%s: %.*s", when.text, TEXT_ARGS(message));
        if (is_error)
            error_set(failure, "%.*s", TEXT_ARGS(message));
    }
}

void problems_report(struct folder *folder, struct text run_path, struct writer *writer,
                     struct error *failure)
{
    const struct folder_file *file = folder_find(folder, "%.*s/" FILE_NAME, TEXT_ARGS(run_path));
    if (!file || !file->size_bytes)
        return;
    /* Xcode 8 leaves the rows in SQLite's log. */
    const struct folder_file *log = folder_find(folder, "%s-wal", file->path);
    struct temp_file temp = {0};
    struct db db = {0};
    /* Its own message names the folder, which is not for a database that may be shared. */
    if (!temp_file_create(&temp, &(struct error){0})) {
        spill_fail(&db.error, errno);
    } else {
        char *log_path = string_printf("%s-wal", temp.path);
        if (copy_file(folder, file, temp.path, &db.error) &&
            (!log || copy_file(folder, log, log_path, &db.error)) &&
            db_open(&db, temp.path, DB_WATCH))
            report_rows(&db, writer, failure);
        free(log_path);
    }
    db_close(&db);
    temp_file_remove(&temp);
    if (!db_ok(&db))
        writer_warn(writer, "recording-problems-unreadable",
                    "the list of what went wrong while recording cannot be read: %s",
                    db.error.message);
}
