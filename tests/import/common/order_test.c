/* The JSON importers on input that comes out of order, in pieces, or damaged, and while watched. */
#include "core/base/arith.h"
#include "core/live/preview.h"
#include "import/chrome/importer.h"
#include "import/oslog/log_show.h"
#include "tests/support/json_text.h"

struct pipe {
    struct source base;
    struct text rest;
    size_t piece_bytes;
    struct preview *watched; /* previewed before each read, or NULL */
    struct buffer *seen;     /* the signposts of each preview that differs from the one before */
    struct label latest;
};

static void look(struct pipe *pipe)
{
    struct db db;
    assert_true(db_open(&db, "piped.db", DB_READ));
    sqlite3_stmt *row = DB_ROWS(&db, "SELECT count(*), sum(is_open) FROM signposts");
    assert_true(db_step(&db, row));
    const struct label now =
        label_printf("%d with %d open; ", (int)db_int(row, 0), (int)db_int(row, 1));
    if (strcmp(now.text, pipe->latest.text) != 0)
        buffer_add_string(pipe->seen, now.text);
    pipe->latest = now;
    db_close(&db);
}

static size_t read_piece(struct source *source, char *into, size_t most)
{
    struct pipe *pipe = (struct pipe *)source;
    if (pipe->watched && preview_and_wait(pipe->watched))
        look(pipe);
    const size_t count = MIN(MIN(most, pipe->piece_bytes), pipe->rest.length);
    memcpy(into, pipe->rest.data, count);
    pipe->rest = text_skip(pipe->rest, count);
    return count;
}

/* Into piped.db. It is watched if `seen` is given. False if the importer does not claim it. */
static bool pipe_in(const struct importer *importer, struct text text, size_t piece_bytes,
                    struct buffer *seen)
{
    static const struct source_type type = {read_piece};
    struct pipe pipe = {{&type}, text, piece_bytes, .seen = seen};
    const struct input input = {"stdin", .source = &pipe.base, .head = text};
    if (!importer->probe(&input))
        return false;
    struct error error = {0};
    remove("piped.db");
    write_file("piped.db", TEXT(""));
    struct import import = {&(struct load_request){0},
                            writer_new("piped.db", &(struct writer_options){""}, &error)};
    void *gathered = NULL;
    import.gathered = &gathered;
    import.clocks.writer = import.writer;
    clocks_add(&import.clocks, input.name, (struct input_clock){"", importer->clock}, &error);
    pipe.watched = seen ? preview_silently(import.writer) : NULL;
    assert_true(importer->load(&import, &input, &error));
    assert_true(clocks_settle(&import.clocks, &error));
    assert_true(importer->write_gathered(gathered, &error));
    importer->free_gathered(gathered);
    clocks_clear(&import.clocks);
    if (seen)
        preview_free(pipe.watched);
    assert_true(writer_finish(import.writer, &error));
    writer_free(import.writer);
    return true;
}

static const char chrome_trace[] =
    "{'traceEvents':[\n"
    "{'ph':'b','name':'get','id':1,'pid':1,'tid':1,'ts':20,'args':{'u':'\\u00e9\\\\\\''}},\n"
    "{'ph':'E','pid':1,'tid':1,'ts':19,'args':{'n':[1,{'m':2.5}]}},\n"
    "{'ph':'P','pid':1,'tid':1,'ts':21,'sf':2},\n"
    "{'ph':'X','name':'cut','args':{'a':[\n"
    "{'ph':'C','name':'c','pid':1,'ts':22,'args':{'value':3}},\n"
    "{'ph':'e','name':'get','id':1,'pid':1,'tid':2,'ts':30},\n"
    "{'ph':'B','n\\u0061me':'early','pid':1,'tid':1,'ts':0},\n"
    "{'ph':'b','name':'never','id':2,'pid':1,'tid':1,'ts':25}\n"
    "],'stackFrames':{'1':{'name':'main'},'2':{'name':'leaf','parent':'1'}},'beginningOfTime':7}";

static const char log_stream[] =
    "{'eventType':'signpostEvent','signpostType':'begin','signpostName':'a','signpostID':1,"
    "'processID':1,'threadID':2,'timestamp':'2026-01-02 03:04:05.5+0000'}\n"
    "{'eventType':'logEvent','eventMessage':'late','timestamp':'2026-01-02 03:04:05.4+0000'}\n"
    "{'eventType':'signpostEvent','signpostType':'end','signpostName':'a','signpostID':1,"
    "'processID':1,'threadID':3,'timestamp':'2026-01-02 03:04:05.75+0000'}\n";

#define EVERYTHING                                                                                \
    "SELECT name, start_ns, duration_ns, fields FROM intervals UNION ALL"                         \
    " SELECT name, start_ns, duration_ns, message FROM signposts UNION ALL"                       \
    " SELECT name, time_ns, value, 0 FROM counters UNION ALL"                                     \
    " SELECT symbol, time_ns, depth, 0 FROM samples JOIN stack_frames USING (stack_id) UNION ALL" \
    " SELECT name, count, detail, 0 FROM warnings ORDER BY 1"

TEST(pieces_and_watching_change_nothing)
{
    struct buffer text = {0}, seen = {0};
    read_file(json_file(chrome_trace), &text);
    char *wanted = xstrdup(SQL(EVERYTHING, json_file(chrome_trace)));
    assert_contains(wanted, "early|0|19000|{\"n\":[1,{\"m\":2.5}]}\nget|20000|10000|é");
    assert_contains(wanted, "json-bad-event|1|");
    assert_contains(wanted, "leaf|21000|0|0\nmain|21000|1|0");
    for (size_t piece_bytes = 1; piece_bytes < 100; piece_bytes += 7) {
        assert_true(pipe_in(&chrome_importer, buffer_text(&text), piece_bytes,
                            piece_bytes == 22 ? &seen : NULL));
        assert_string_equal(SQL(EVERYTHING, "piped.db"), wanted);
    }
    assert_contains(buffer_string(&seen), "1 with 1 open; ");
    free(wanted);
    buffer_clear(&seen);
    buffer_clear(&text);
}

TEST(a_watched_log_shows_what_has_not_ended)
{
    struct buffer text = {0}, seen = {0};
    read_file(json_file(log_stream), &text);
    assert_true(pipe_in(&log_show_importer, buffer_text(&text), 50, &seen));
    assert_string_equal(buffer_string(&seen), "1 with 1 open; 1 with 0 open; ");
    assert_string_equal(SQL("SELECT s.duration_ns, start_ns - time_ns, start_unix_ns + time_ns"
                            " FROM signposts s, logs, runs",
                            "piped.db"),
                        "250000000|100000000|1767323045400000000");
    buffer_clear(&seen);
    buffer_clear(&text);
}

TEST(damage_never_stops_an_import)
{
    static const char debris[] = "{}[]\",:\\\n-e9 n\xff";
    struct rng rng = {2};
    int loaded = 0;
    for (int round = 0; round < rounds(100); round++) {
        struct buffer text = {0};
        read_file(json_file(round % 4 ? chrome_trace : log_stream), &text);
        for (int i = 0; i < 4; i++)
            text.data[rng_below(&rng, (int64_t)text.length)] =
                debris[rng_below(&rng, sizeof debris)];
        loaded += pipe_in(round % 4 ? &chrome_importer : &log_show_importer, buffer_text(&text), 33,
                          NULL);
        buffer_clear(&text);
    }
    assert_in_range(loaded, rounds(80), rounds(100));
}

RUN_TESTS(cmocka_unit_test(pieces_and_watching_change_nothing),
          cmocka_unit_test(a_watched_log_shows_what_has_not_ended),
          cmocka_unit_test(damage_never_stops_an_import))
