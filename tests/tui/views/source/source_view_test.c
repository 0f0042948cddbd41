/* The Source and Callers views and the call tree's surgery, on the demo. */
#include "tests/support/pty.h"
#include "tests/support/sketch.h"
#include "tests/support/squeezed.h"
#include "tui/app/editor.h"

#include <sys/stat.h>
#include <unistd.h>

#define LANCZOS "2/lanczos<Enter>"

static const char *after(const char *keys)
{
    if (access("demo.db", F_OK) != 0)
        assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    return squeezed_screen("demo.db", "80x24", keys);
}

TEST(whole_screens_are_as_saved)
{
    after("");
    assert_as_saved("tests/tui/screens/source-80x24.txt",
                    RUN("render", "--size=80x24", "--keys", LANCZOS "u", "demo.db").out);
    assert_as_saved("tests/tui/screens/source-200x50.txt",
                    RUN("render", "--size=200x50", "--keys", LANCZOS "us", "demo.db").out);
    assert_as_saved(
        "tests/tui/screens/callers-ascii.txt",
        RUN("render", "--size=80x12", "--ascii", "--keys", LANCZOS "usB", "demo.db").out);
}

TEST(keys_step_through_lines_and_calls_and_esc_retraces_them)
{
    assert_contains(after(LANCZOS "u"), "─ PhotoLab.swift:69 ─");
    assert_contains(after(LANCZOS "u)"), "─ PhotoLab.swift:70 ─");
    assert_contains(after(LANCZOS "u)("), "─ PhotoLab.swift:69 ─");
    assert_contains(after(LANCZOS "u]]"), "─ PhotoLab.swift:67 ─");
    assert_contains(after(LANCZOS "u/sharpen<Enter>n"), "─ PhotoLab.swift:60 ─");
    assert_contains(after(LANCZOS "u<Enter>"), "Resizer.weight(_:) [inlined]");
    assert_contains(after(LANCZOS "u<Enter>"), "─ PhotoLab.swift:79 ─");
    assert_contains(after(LANCZOS "us"), "─ PhotoLab.swift:56 ─");
    assert_contains(after(LANCZOS "u)s<Esc>"), "─ PhotoLab.swift:70 ─");
    assert_contains(after(LANCZOS "u<Enter><Esc><Esc>"), "[2 Tree]");
}

TEST(every_view_leads_to_the_source)
{
    assert_contains(after("u"), "─ PhotoLab.swift:33 ─");
    assert_contains(after("3/lanczos<Enter>u"), "─ PhotoLab.swift:69 ─");
    assert_contains(after("g.<Enter>u"), "─ PhotoLab.swift:79 ─");
    assert_contains(after("4acku"), "─ PhotoLab.swift:69 ─");
    assert_contains(after("6jjju"), "─ PhotoLab.swift:94 ─");
    assert_contains(after("6jjju"), "MiB total");
    assert_contains(after("6jjju<Esc>1u"), "s total");

    /* A wait has no samples, but its stack still leads from line to line. */
    assert_contains(after("g.<Enter>5jj<Tab>u"), "─ PhotoLab.swift:100 ─");
    assert_contains(after("g.<Enter>5jj<Tab>us"), "─ PhotoLab.swift:107 ─");
    assert_contains(after("g.<Enter>5jj<Tab>us<Enter>"), "─ PhotoLab.swift:100 ─");
    assert_contains(after("2u"), "Its lines are not known");
}

TEST(enter_moves_to_a_neighbour)
{
    assert_contains(after(LANCZOS "B"), "◆ Resizer.lanczos(row:)");
    assert_contains(after(LANCZOS "Bk<Enter>"), "◆ Resizer.resize(_:)");
    assert_contains(after(LANCZOS "Bk<Enter><Esc>"), "> 537 ms");
    assert_contains(after(LANCZOS "Bku"), "─ PhotoLab.swift:56 ─");
    assert_contains(after(LANCZOS "Bj<Enter><Enter>"), "─ PhotoLab.swift:79 ─");
}

TEST(surgery_is_undone_by_esc)
{
    assert_contains(after("2/idct<Enter>d"), "Charged: idct");
    assert_contains(after("2/idct<Enter>d"), "1.33 s 25.6% 824 ms");
    assert_contains(after("2/idct<Enter>D"), "1.49 s 28.7% 1.33 s");
    assert_contains(after("2/idct<Enter>Du"), "1.33 s self");
    assert_contains(after("2/idct<Enter>p"), "4.37 s Running");
    assert_contains(after("2/idct<Enter>P"), "3.86 s Running");
    assert_contains(after("2/idct<Enter>ps<Esc>"), "5.19 s Running");
    assert_contains(after("2/idct<Enter>p0"), "5.19 s Running");
    assert_lacks(after("2A"), "Decoder.decode()");
    assert_contains(after("2A"), "1.33 s 25.6% 1.33 s · ImageIO");
    assert_contains(after("2A<Esc>"), "Decoder.decode()");
    assert_lacks(after("2R<Esc>"), "Recursion folded");
}

/* The escape sequence that colours the bar on which a name is first drawn. */
static struct label colour_of(const char *keys, const char *name)
{
    const char *screen = RUN("render", "--color", "--size=200x60", "--keys", keys, "colour.db").out;
    const char *end = strstr(screen, name), *start = end;
    assert_non_null(end);
    while (*start != '\033')
        start--;
    return label_printf("%.*s", (int)strcspn(start, "m"), start);
}

TEST(a_function_has_one_colour)
{
    struct writer *writer = sketch_begin("colour.db");
    sketch_samples(writer, sketch_thread(writer, 1, 10, "main"), STATE_RUNNING, 0, 500,
                   "top;alpha;beta;gamma;delta");
    trace_close(finish_database(writer, "colour.db"));
    const char *const labels[] = {"▏alpha", "▏beta", "▏gamma"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        assert_contains(colour_of("3c", labels[i]).text, ";48;5;");
        assert_string_equal(colour_of("3c", labels[i]).text, colour_of("", labels[i]).text);
    }
}

TEST(no_keys_upset_them)
{
    static const char *const keys[] = {"u", "B", "<Enter>", "<Esc>", "s", ")", "(", "]",
                                       "j", "k", "G",       "l",     "H", "a", "2", "3",
                                       "6", "5", "1",       "d",     "D", "p", "A", "R",
                                       "F", "w", "i",       "b",     "x", "y", "e", "<Press:20,8>"};
    after("");
    struct db db; /* the check looks for the file's name on the screen */
    assert_true(db_open(&db, "demo.db", DB_WRITE));
    db_script(&db, "UPDATE ls_trace SET title = 'demo.db'");
    db_commit(&db);
    db_close(&db);
    press_random_keys("demo.db", "2eu", keys, COUNT_OF(keys));
}

static void assert_command(const char *editor, const char *expected)
{
    struct editor_command command;
    struct buffer words = {0};
    editor_command_init(&command, editor, "/a b.c", 7);
    for (char **word = command.words.items; *word; word++)
        buffer_printf(&words, "[%s]", *word);
    assert_string_equal(words.data, expected);
    buffer_clear(&words);
    editor_command_clear(&command);
}

TEST(the_editor_gets_the_path_as_one_argument)
{
    assert_command(" emacs  -nw ", "[emacs][-nw][+7][/a b.c]");
    assert_command("'/My Apps/code' -w", "[/My Apps/code][-w][--goto][/a b.c:7]");

    struct writer *writer = sketch_begin("odd.db");
    const struct frame frame = {TEXT("hot"), .file = TEXT("-x $(y);.c"), .line = 2};
    const frame_id id = writer_frame(writer, &frame);
    writer_add_sample(writer, &(struct sample){.owner = writer_thread(writer, 1, 1),
                                               .cpu = NO_CPU,
                                               .weight = MS,
                                               .stack = writer_stack(writer, &id, 1)});
    trace_close(finish_database(writer, "odd.db"));
    write_file("-x $(y);.c", TEXT("one\nbefore\n"));
    write_file("editor", TEXT("#!/bin/sh\nprintf 'one\\nafter %s %s\\n' $# \"$1\" > \"$2\"\n"));
    assert_int_equal(chmod("editor", 0700), 0);

    struct pty pty = PTY_START("EDITOR=./editor \"$LANESCOPE\" odd.db");
    pty_await(&pty, "Timeline");
    pty_type(&pty, "2u");
    pty_await(&pty, "before");
    pty_type(&pty, "e");
    pty_await(&pty, "after 2 +2");
    pty_type(&pty, "q");
    assert_int_equal(pty_finish(&pty), 0);
}

RUN_TESTS(cmocka_unit_test(whole_screens_are_as_saved),
          cmocka_unit_test(keys_step_through_lines_and_calls_and_esc_retraces_them),
          cmocka_unit_test(every_view_leads_to_the_source),
          cmocka_unit_test(enter_moves_to_a_neighbour), cmocka_unit_test(surgery_is_undone_by_esc),
          cmocka_unit_test(a_function_has_one_colour), cmocka_unit_test(no_keys_upset_them),
          cmocka_unit_test(the_editor_gets_the_path_as_one_argument))
