/* Which file `source` shows for a path from a trace, and which it must never show. */
#include "tests/support/sketch.h"

#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#define RECORDED_S 1700000000

/* A trace in which `hot` spent its time on line 2 of that path. */
static void write_trace(const char *path)
{
    struct writer *writer = sketch_begin("hot.db");
    writer_add_run(writer, &(struct run){1, true, TEXT("App"), RECORDED_S * NS_PER_S, NS_PER_S});
    const struct frame frame = {TEXT("hot"), .file = text_of(path), .line = 2};
    const frame_id id = writer_frame(writer, &frame);
    writer_add_sample(writer, &(struct sample){.owner = writer_thread(writer, 1, 1),
                                               .cpu = NO_CPU,
                                               .weight = MS,
                                               .stack = writer_stack(writer, &id, 1)});
    trace_close(finish_database(writer, "hot.db"));
}

static void write_source(const char *path, struct text text)
{
    write_file(path, text);
    assert_int_equal(utimes(path, (struct timeval[]){{RECORDED_S - 1}, {RECORDED_S - 1}}), 0);
}

static struct outcome source_of(const char *path, const char *folder)
{
    write_trace(path);
    const struct outcome outcome =
        RUN("source", "--focus=hot", "--format=json", "--sources", folder, "hot.db");
    assert_int_equal(outcome.status, 0);
    return outcome;
}

TEST(the_longest_matching_end_wins)
{
    write_source("util.c", TEXT("1\ntop\n"));
    write_source("deep/app/net/util.c", TEXT("1\nnet\n"));
    write_source("deep/app/disk/util.c", TEXT("1\ndisk\n"));
    assert_contains(source_of("/Users/kim/app/net/util.c", ".").out, "\"net\"");
    assert_contains(source_of("../disk/./util.c", ".").out, "\"disk\"");
    assert_contains(source_of("util.c", ".").out, "\"top\"");
    assert_contains(source_of("util.c", "deep/app/net").out, "\"net\"");
    assert_string_equal(source_of("disk/util.c", ".").err, "");

    assert_int_equal(unlink("util.c"), 0);
    const struct outcome outcome = source_of("util.c", ".");
    assert_contains(outcome.out, "\"text\":null");
    assert_contains(outcome.err, "could be deep/app/disk/util.c or deep/app/net/util.c");
}

TEST(a_match_of_the_name_alone_is_told)
{
    write_source("named/lib/only.c", TEXT("1\n2\n"));
    assert_contains(source_of("/build/other/only.c", "named").err, "by its name alone");
    assert_null(strstr(source_of("/build/lib/only.c", "named").err, "by its name alone"));
}

TEST(nothing_outside_the_folders_is_read)
{
    write_source("secret.txt", TEXT("1\nsecret\n"));
    write_source("project/.env", TEXT("1\nsecret\n"));
    write_source("project/.ssh/key", TEXT("1\nsecret\n"));
    char *absolute = realpath("secret.txt", NULL);
    assert_int_equal(chdir("project"), 0);
    assert_int_equal(symlink("../secret.txt", "link.c") | symlink("..", "up"), 0);
    assert_int_equal(mkfifo("pipe.c", 0600), 0);
    const char *const paths[] = {absolute, "../secret.txt", "link.c", "up/secret.txt",
                                 ".env",   ".ssh/key",      "pipe.c", ".",
                                 "/"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const struct outcome outcome = source_of(paths[i], ".");
        assert_contains(outcome.out, "\"line\":2,\"self\":1000000,\"total\":1000000");
        assert_contains(outcome.out, "\"text\":null");
        assert_contains(outcome.err, "--sources");
    }
    assert_contains(source_of(absolute, "..").out, "\"secret\"");
    assert_int_equal(chdir(".."), 0);
    free(absolute);
}

TEST(files_read_alike_however_they_were_saved)
{
    const struct text forms[] = {TEXT("\xEF\xBB\xBFone\r\ntwo\r\n\r\n"), TEXT("one\rtwo\r\r")};
    write_source("saved.c", TEXT("one\ntwo\n\n"));
    char *clean = xstrdup(source_of("saved.c", ".").out);
    assert_contains(clean, "\"line\":3,\"self\":0,\"total\":0,\"unit\":\"ns\",\"text\":\"\"");
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        write_source("saved.c", forms[i]);
        assert_string_equal(source_of("saved.c", ".").out, clean);
    }
    free(clean);

    write_source("saved.c", TEXT("1\n\tcaf\xE9 \x1b[2J"));
    assert_contains(RUN("source", "--focus=hot", "hot.db").out, "2      caf\xEF\xBF\xBD \\x1b[2J");
}

TEST(a_doubtful_file_is_told_of)
{
    write_source("doubt.c", TEXT("\xFF\xFEx\0\n\0"));
    assert_contains(source_of("doubt.c", ".").err, "UTF-16");
    write_source("doubt.c", TEXT("short\n"));
    assert_contains(source_of("doubt.c", ".").err, "doubt.c has no line 2");
    write_file("doubt.c", TEXT("1\n2\n"));
    assert_contains(source_of("doubt.c", ".").err, "doubt.c is newer than the recording");
}

RUN_TESTS(cmocka_unit_test(a_match_of_the_name_alone_is_told),
          cmocka_unit_test(the_longest_matching_end_wins),
          cmocka_unit_test(nothing_outside_the_folders_is_read),
          cmocka_unit_test(files_read_alike_however_they_were_saved),
          cmocka_unit_test(a_doubtful_file_is_told_of))
