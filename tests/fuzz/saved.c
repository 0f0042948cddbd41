/* The targets that start from a saved database: one damages it, and one types at it. */
#include "core/base/bytes.h"
#include "core/query/events/row_filter.h"
#include "core/write/allocations.h"
#include "tests/fuzz/targets.h"
#include "tests/support/sketch.h"

#include <unistd.h>

#define SOUND_PATH "sound.db"
#define DAMAGED_PATH "damaged.db"
#define MAX_EDITS 8

static void add_threads(struct writer *writer)
{
    const owner_id main = sketch_thread(writer, 1, 10, "main");
    const owner_id worker = sketch_thread(writer, 1, 11, "worker");
    writer_set_main_thread(writer, main);
    sketch_samples(writer, main, STATE_RUNNING, 0, 20, "main;draw;draw;sys`fill");
    sketch_samples(writer, main, STATE_BLOCKED, 20 * MS, 10, "main;sys`wait");
    sketch_samples(writer, worker, STATE_RUNNING, 10 * MS, 20, "start;load");
    sketch_state(writer, main, STATE_RUNNING, (struct range){0, 20 * MS}, 0);
    sketch_state(writer, main, STATE_BLOCKED, (struct range){20 * MS, 30 * MS}, 0);
    sketch_state(writer, main, STATE_RUNNABLE, (struct range){30 * MS, 31 * MS}, worker);
    sketch_system_call(writer, main, "wait", (struct range){19 * MS, 31 * MS}, "main;sys`wait");
    sketch_signpost(writer, main, "ui", "frame", (struct range){MS, 9 * MS});
    sketch_signpost(writer, main, "ui", "frame", (struct range){5 * MS, 32 * MS});
    sketch_signpost(writer, worker, "io", "load", (struct range){12 * MS, NO_TIME});
    const string_id word = writer_name(writer, TEXT("hello"));
    writer_add_log(writer, &(struct log_line){3 * MS, word, word, word, word, main});
}

static void add_memory(struct writer *writer)
{
    const string_id category = writer_name(writer, TEXT("CFString"));
    const lane_id live = writer_live_bytes(writer, ALLOCATION_TOTAL);
    writer_set_allocation_level(writer, LEVEL_EVENTS);
    for (int64_t i = 0; i < 4; i++) {
        const struct range range = {i * 8 * MS, (i + 1) * 8 * MS};
        writer_add_allocation(writer,
                              &(struct allocation){range.start_ns, i % 2 ? NO_TIME : range.end_ns,
                                                   0x1000, 64, ALLOCATION_HEAP, category,
                                                   sketch_stack(writer, "main;sys`malloc")});
        writer_add_allocation_bucket(
            writer, &(struct allocation_bucket){range, ALLOCATION_HEAP, category, {64, 1, 64, 1}});
    }
    /* Enough that the lane is summarized in pages. */
    for (int64_t i = 0; i < 600; i++)
        writer_add_value(writer, live, i * MS / 16, NO_DURATION, (double)(i % 50));
    writer_add_allocation_stat(
        writer, &(struct allocation_stat){TEXT("CFString"), ALLOCATION_HEAP, 128, 2, 256, 4});
    writer_add_generation(writer, TEXT("A"), (struct range){0, 10 * MS});
    writer_warn(writer, "made-up", "so that the list is not empty");
}

static void make_sound_database(void)
{
    if (access(SOUND_PATH, F_OK) == 0)
        return;
    struct writer *writer = sketch_begin("new.db");
    add_threads(writer);
    add_memory(writer);
    trace_close(finish_database(writer, "new.db"));

    /* The list is for edit_database(). Small pages make the file quick to copy. */
    struct db db;
    db_open(&db, "new.db", DB_WRITE);
    db_script(&db, "CREATE TABLE columns AS SELECT t.name AS owner, c.name"
                   " FROM sqlite_master t, pragma_table_info(t.name) c"
                   " WHERE t.type = 'table' AND t.name != 'columns' ORDER BY 1, 2;"
                   "COMMIT; PRAGMA page_size = 512; VACUUM INTO '" SOUND_PATH "'");
    REQUIRE(db_ok(&db));
    db_close(&db);
}

enum edit {
    EDIT_SMALL_INTEGER,
    EDIT_INTEGER,
    EDIT_EXTREME,
    EDIT_TEXT,
    EDIT_SPLICE,
    EDIT_DELETE,
    EDIT_COUNT,
};

static void add_hex(struct buffer *sql, struct bytes *in)
{
    buffer_add_string(sql, "x'");
    for (int count = bytes_u8(in) % 12; count > 0; count--)
        buffer_printf(sql, "%02x", bytes_u8(in));
    buffer_add_char(sql, '\'');
}

static void add_new_value(struct buffer *sql, enum edit edit, const char *column, struct bytes *in)
{
    static const char *const extremes[] = {"NULL",
                                           "9223372036854775807",
                                           "-9223372036854775808",
                                           "1 << 61",
                                           "1 << 31",
                                           "1e999",
                                           "-1e999",
                                           "1e-320",
                                           "4294967295",
                                           "''"};
    if (edit == EDIT_SMALL_INTEGER) {
        buffer_add_int(sql, (int8_t)bytes_u8(in));
    } else if (edit == EDIT_INTEGER) {
        buffer_add_int(sql, (int64_t)bytes_le64(in));
    } else if (edit == EDIT_EXTREME) {
        buffer_add_string(sql, extremes[bytes_u8(in) % COUNT_OF(extremes)]);
    } else if (edit == EDIT_TEXT) {
        add_hex(sql, in);
    } else {
        const int kept = bytes_u8(in);
        buffer_printf(sql, "CAST(substr(%s, 1, %d) || ", column, kept);
        add_hex(sql, in);
        buffer_printf(sql, " || substr(%s, %d) AS BLOB)", column, kept + 1 + bytes_u8(in) % 12);
    }
}

/* Changes one column, in one row or in all. Random bytes would mostly test SQLite. */
static void edit_database(struct db *db, struct bytes *in)
{
    const uint8_t position = bytes_u8(in), row = bytes_u8(in);
    const enum edit edit = bytes_u8(in) % EDIT_COUNT;
    sqlite3_stmt *found =
        DB_QUERY(db, "SELECT * FROM columns WHERE rowid = 1 + ? % (SELECT count(*) FROM columns)",
                 int_value(position));
    REQUIRE(db_step(db, found));
    const char *table = db_text(found, 0).data, *column = db_text(found, 1).data;
    struct buffer sql = {0};
    if (edit == EDIT_DELETE) {
        buffer_printf(&sql, "DELETE FROM %s", table);
    } else {
        buffer_printf(&sql, "UPDATE OR IGNORE %s SET %s = ", table, column);
        add_new_value(&sql, edit, column, in);
    }
    if (row < 128)
        buffer_printf(&sql, " WHERE rowid = 1 + %d %% (SELECT max(rowid) FROM %s)", row, table);
    sqlite3_reset(found);
    sqlite3_exec(db->handle, sql.data, NULL, NULL, NULL);
    buffer_clear(&sql);
}

/* The first byte picks a command, and the rest are edits. */
void fuzz_database(struct text input)
{
    static const char *const commands[][3] = {
        {"render", "--keys=j>.j>.<Tab><Esc>j>.oj.jA.www"},
        {"render", "--keys=]<Enter>)}/a<Enter>n!<Esc>@"},
        {"render", "--keys=2Oe<Enter>2itSHrb"},
        {"render", "--keys=3jFa0T"},
        {"render", "--keys=4]>]>]>]>]r<Tab>"},
        {"render", "--keys=4ac<Esc>)5<Tab>do"},
        {"render", "--keys=6j<Enter>j<Tab><Esc>]]]"},
        {"render", "--keys=:goto 2ms..20ms<Enter>6<Enter>54"},
        {"info", "--format=json"},
        {"top", "--signpost=frame", "--own-thread"},
        {"tree", "--by-thread", "--format=json"},
        {"threads", "--range=1ms..40ms"},
        {"signposts", "--signpost=frame", "--slowest"},
        {"signposts"},
        {"memory", "--generations"},
        {"memory", "--blocks"},
        {"memory", "--tree", "--range=1ms..20ms"},
        {"diff", SOUND_PATH},
        {"export", "--to=chrome"},
        {"export", "--to=folded"},
    };
    make_sound_database();
    struct buffer content = {0};
    read_file(SOUND_PATH, &content);
    write_file(DAMAGED_PATH, buffer_text(&content));
    buffer_clear(&content);

    struct bytes in = bytes_of(input);
    const char *const *command = commands[bytes_u8(&in) % COUNT_OF(commands)];
    struct db db;
    db_open(&db, DAMAGED_PATH, DB_WRITE);
    for (int count = 0; count < MAX_EDITS && in.left; count++)
        edit_database(&db, &in);
    db_script(&db, "COMMIT");
    db_close(&db);
    fuzz_run((const char *const[]){command[0], DAMAGED_PATH, command[1], command[2], NULL});
}

/* The first byte picks an option, or mostly the keys, and the rest is its value. */
void fuzz_typed(struct text input)
{
    static const char *const options[][2] = {{"top", "--range"},         {"top", "--signpost"},
                                             {"threads", "--thread"},    {"tree", "--process"},
                                             {"tree", "--focus"},        {"tree", "--min-percent"},
                                             {"tree", "--depth"},        {"memory", "--category"},
                                             {"memory", "--generation"}, {"info", "--timebase"}};
    make_sound_database();
    const size_t choice = input.length ? (uint8_t)input.data[0] : 0;
    char *value = text_copy(text_skip(input, 1));

    int64_t time_ns;
    parse_time(text_skip(input, 1), &time_ns);
    const struct row_filter pattern = row_filter_read(text_skip(input, 1), true);
    row_filter_words_in_fields(&pattern, text_skip(input, input.length / 2));

    if (choice < COUNT_OF(options)) {
        const char *const *option = options[choice];
        fuzz_run((const char *const[]){option[0], option[1], value, SOUND_PATH, NULL});
    } else {
        const struct label size = label_printf("%zux%zu", 1 + choice % 16 * 7, 1 + choice / 8);
        fuzz_run((const char *const[]){"render", "--size", size.text, "--keys", value, SOUND_PATH,
                                       NULL});
    }
    free(value);
}
