/* Inputs as they arrive: packed, wrapped, linked and encoded. */
#include "core/base/file_tree.h"
#include "import/common/io/folder.h"
#include "tests/support/bundle_fixture.h"
#include "tests/support/exports.h"

#include <archive.h>
#include <archive_entry.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#define STACKS "main;größe😀 3\nmain;other 4\n"
#define LEAVES \
    "SELECT symbol, weight FROM samples JOIN stack_frames USING (stack_id) WHERE depth = 0"
#define LEAF_ROWS "größe😀|3\nother|4"
#define MOMENTS "SELECT start_ns FROM intervals"

static const int filters[] = {ARCHIVE_FILTER_NONE, ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_ZSTD,
                              ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_BZIP2};

static struct archive *begin_packing(const char *path, int format, int filter)
{
    struct archive *writer = archive_write_new();
    assert_int_equal(archive_write_set_format(writer, format), ARCHIVE_OK);
    assert_int_equal(archive_write_add_filter(writer, filter), ARCHIVE_OK);
    archive_write_set_bytes_in_last_block(writer, 1);
    assert_int_equal(archive_write_open_filename(writer, path), ARCHIVE_OK);
    return writer;
}

/* A link if `target` is given. */
static void pack_entry(struct archive *writer, const char *name, struct text content,
                       const char *target)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, (target ? S_IFLNK : S_IFREG) | 0644);
    archive_entry_set_symlink(entry, target);
    archive_entry_set_size(entry, (int64_t)content.length);
    assert_int_equal(archive_write_header(writer, entry), ARCHIVE_OK);
    if (content.length)
        assert_int_equal(archive_write_data(writer, content.data, content.length), content.length);
    archive_entry_free(entry);
}

static void pack_file(struct archive *writer, const char *name, const char *path)
{
    struct buffer content = {0};
    read_file(path, &content);
    pack_entry(writer, name, buffer_text(&content), NULL);
    buffer_clear(&content);
}

static void pack_folder(struct archive *writer, const char *prefix, const char *path)
{
    struct folder *folder = folder_open_directory(path, &(struct error){0});
    ARRAY_EACH (const struct folder_file, file, &folder->files) {
        char *name = string_printf("%s%s", prefix, file->path);
        char *from = string_printf("%s/%s", path, file->path);
        pack_file(writer, name, from);
        free(from);
        free(name);
    }
    folder_close(folder);
}

static void pack_alone(const char *from, const char *to, int format, int filter)
{
    struct archive *writer = begin_packing(to, format, filter);
    pack_file(writer, "inner", from);
    archive_write_free(writer);
}

static void write_bundle(const char *path, uint64_t time_ns)
{
    struct bundle_fixture fixture = {path, XCODE_16, 1};
    remove_tree(path);
    fixture_store(&fixture, "moments", "time:StartTime/T", NUMBERS(time_ns));
    fixture_end_run(&fixture);
    fixture_form(&fixture);
}

TEST(a_file_or_a_database_opens_through_every_wrapping)
{
    static const int formats[] = {ARCHIVE_FORMAT_RAW, ARCHIVE_FORMAT_ZIP, ARCHIVE_FORMAT_TAR_GNUTAR,
                                  ARCHIVE_FORMAT_TAR_PAX_INTERCHANGE};
    write_file("plain", TEXT(STACKS));
    assert_int_equal(RUN("import", "plain", "-o", "saved.db").status, 0);
    for (size_t format = 0; format < COUNT_OF(formats); format++) {
        for (size_t filter = 0; filter < COUNT_OF(filters); filter++) {
            pack_alone("plain", "packed", formats[format], filters[filter]);
            assert_string_equal(SQL(LEAVES, "--no-cache", "packed"), LEAF_ROWS);
            pack_alone("saved.db", "packed", formats[format], filters[filter]);
            assert_string_equal(SQL(LEAVES, "packed"), LEAF_ROWS);
        }
    }
    assert_contains(RUN("info", "packed", "plain").err, "must be opened alone");
}

TEST(a_bundle_opens_from_a_tar_and_from_archives_within_archives)
{
    write_bundle("a.trace", 10);
    for (size_t filter = 0; filter < COUNT_OF(filters); filter++) {
        struct archive *writer = begin_packing("0", ARCHIVE_FORMAT_TAR_GNUTAR, filters[filter]);
        pack_folder(writer, "./out/a.trace/", "a.trace");
        pack_entry(writer, "./out/a.trace/._form.template", TEXT("junk"), NULL);
        archive_write_free(writer);
        assert_string_equal(SQL(MOMENTS, "--no-cache", "0"), "10");
    }
    for (int depth = 1; depth <= 4; depth++) {
        pack_alone(label_printf("%d", depth - 1).text, label_printf("%d", depth).text,
                   ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE);
        if (depth < 4)
            assert_string_equal(SQL(MOMENTS, label_printf("%d", depth).text), "10");
    }
    assert_contains(RUN("info", "4").err, "nest deeper than the limit of 3");
}

TEST(of_several_files_the_one_trace_is_taken_and_two_are_named)
{
    for (int trace_count = 0; trace_count <= 2; trace_count++) {
        struct archive *writer = begin_packing("mixed", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE);
        pack_entry(writer, "README", TEXT("Open this in a viewer.\n"), NULL);
        for (int i = 0; i < trace_count; i++)
            pack_entry(writer, label_printf("out\\%d.txt", i).text, TEXT(STACKS), NULL);
        archive_write_free(writer);
        const struct outcome outcome = RUN("info", "--no-cache", "mixed");
        assert_int_equal(outcome.status, trace_count != 1);
        assert_contains(trace_count == 1 ? outcome.out : outcome.err,
                        trace_count == 0   ? "this zip holds no trace"
                        : trace_count == 1 ? "beside mixed/out/0.txt"
                                           : "such as out/0.txt and out/1.txt");
    }
}

/* Every compressor has a checksum, and tar has one for its headers. */
TEST(a_cut_or_changed_archive_never_passes_for_whole)
{
    struct buffer bytes = {0};
    write_bundle("a.trace", 10);
    for (size_t filter = 1; filter < COUNT_OF(filters); filter++) {
        struct archive *writer = begin_packing("whole", ARCHIVE_FORMAT_TAR_GNUTAR, filters[filter]);
        pack_folder(writer, "", "a.trace");
        archive_write_free(writer);
        read_file("whole", &bytes);
        write_file("cut", (struct text){bytes.data, bytes.length - 3});
        assert_int_equal(RUN("info", "--no-cache", "cut").status, 1);
        bytes.data[bytes.length - 6] ^= 1;
        write_file("changed", buffer_text(&bytes));
        assert_int_equal(RUN("info", "--no-cache", "changed").status, 1);
    }
    buffer_clear(&bytes);
}

TEST(the_limit_on_inflation_holds_in_every_wrapping_but_spares_padding)
{
    struct buffer dull = {0};
    while (dull.length < 44 << 20)
        buffer_printf(&dull, "main;%01000d 1\n", 0);
    write_file("dull", buffer_text(&dull));
    pack_alone("dull", "packed", ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_ZSTD);
    assert_contains(RUN("info", "--no-cache", "packed").err, "limit of 250 times");
    pack_alone("dull", "packed", ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_ZSTD);
    assert_contains(RUN("info", "--no-cache", "packed").err, "limit of 250 times");

    write_bundle("a.trace", 10);
    memset(dull.data, 0, dull.length);
    struct archive *writer =
        begin_packing("padded", ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_ZSTD);
    pack_entry(writer, "padding", buffer_text(&dull), NULL);
    pack_folder(writer, "", "a.trace");
    archive_write_free(writer);
    assert_string_equal(SQL(MOMENTS, "padded"), "10");
    buffer_clear(&dull);
}

TEST(links_in_a_folder_are_followed_and_loops_end)
{
    write_bundle("store/b.trace", 10);
    write_bundle("other.trace", 99);
    assert_true(mkdir("linked.trace", 0700) == 0 &&
                symlink("../store/b.trace/corespace", "linked.trace/corespace") == 0 &&
                symlink("../store/b.trace/form.template", "linked.trace/form.template") == 0 &&
                symlink(".", "linked.trace/self") == 0 && symlink("..", "linked.trace/up") == 0);
    assert_string_equal(SQL("SELECT start_ns, target FROM intervals, runs", "linked.trace"),
                        "10|App");
    write_bundle("store/b.trace", 1234567);
    assert_string_equal(SQL(MOMENTS, "linked.trace"), "1234567");

    assert_int_equal(unlink("store/b.trace/form.template"), 0);
    assert_contains(RUN("info", "linked.trace").err,
                    "form.template is a link to a file that is not");
}

TEST(an_export_and_a_link_to_it_count_once)
{
    WRITE("exports/run.xml", EXPORT(NODE(TIME_PROFILE SAMPLE(1, MAIN_THREAD, STACK_OF("f")))));
    assert_int_equal(symlink("run.xml", "exports/latest.xml"), 0);
    assert_int_equal(link("exports/run.xml", "exports/second.xml"), 0);
    assert_string_equal(SQL("SELECT count(*) FROM samples", "exports"), "1");
    assert_string_equal(SQL("SELECT name FROM warnings", "exports"), "");
}

TEST(links_in_an_archive_lead_only_within_it)
{
    static const int formats[] = {ARCHIVE_FORMAT_ZIP, ARCHIVE_FORMAT_TAR_GNUTAR};
    write_bundle("a.trace", 10);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct archive *writer = begin_packing("links", formats[i], ARCHIVE_FILTER_NONE);
        pack_entry(writer, "a.trace/corespace", NO_TEXT, "../step");
        pack_entry(writer, "step", NO_TEXT, "objects");
        pack_entry(writer, "objects/loop", NO_TEXT, ".");
        pack_entry(writer, "a.trace/form.template", NO_TEXT, "../../a.trace/form.template");
        pack_folder(writer, "objects/", "a.trace/corespace");
        archive_write_free(writer);
        assert_string_equal(
            SQL("SELECT start_ns, target FROM intervals, runs", "--no-cache", "links"), "10|");
        assert_contains(RUN("info", "--no-cache", "links").err, "file-not-fetched");
    }
}

static void write_encoded(const char *path, const char *encoding, struct text text)
{
    size_t room = 4 * text.length;
    char *bytes = xcalloc(room, 1), *end = bytes, *from = (char *)text.data;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    assert_int_equal(iconv(converter, &from, &text.length, &end, &room), 0);
    write_file(path, (struct text){bytes, (size_t)(end - bytes)});
    iconv_close(converter);
    free(bytes);
}

TEST(text_is_decoded_by_its_mark_alone)
{
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE",
                                            "UTF-32BE"};
    struct buffer text = {0};
    buffer_add_string(&text, "\xEF\xBB\xBF");
    for (int i = 0; i < 5000; i++) /* so that some character lies across two blocks */
        buffer_add_string(&text, "a;😀😀😀b 1\n");
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        write_encoded("text", encodings[i], buffer_text(&text));
        pack_alone("text", "packed", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE);
        assert_string_equal(SQL("SELECT symbol, sum(weight) FROM samples JOIN stack_frames USING "
                                "(stack_id) GROUP BY 1",
                                "--no-cache", "packed"),
                            "a|5000\n😀😀😀b|5000");
    }
    write_encoded("text", "UTF-16LE", TEXT(STACKS));
    assert_contains(RUN("info", "--no-cache", "text").err, "byte-order mark");
    write_file("text", TEXT("\xFF\xFEm\0;\0\0\xD8x\0 \0002\0"));
    assert_string_equal(SQL(LEAVES, "--no-cache", "text"), "\xEF\xBF\xBDx|2");
    buffer_clear(&text);
}

TEST(no_folder_above_an_input_is_saved_with_it)
{
    WRITE("private/exports/empty.xml", EXPORT(NODE(TIME_PROFILE)));
    WRITE("private/exports/notes.txt", "no export");
    char *path = realpath("private/exports", NULL);
    assert_contains(SQL("SELECT detail FROM warnings", path), "such as exports/notes.txt");
    assert_lacks(SQL("SELECT detail FROM warnings", path), "private");
    free(path);
}

static bool add_path(void *paths, const char *path, const struct stat *status, struct error *error)
{
    (void)status, (void)error;
    buffer_printf(paths, "%s,", path);
    return true;
}

TEST(folders_that_all_link_to_each_other_are_visited_once)
{
    const int count = 12;
    for (int from = 0; from < count; from++) {
        write_file(label_printf("web/%d/file", from).text, TEXT("x"));
        for (int to = 0; to < count; to++)
            assert_int_equal(
                symlink(label_printf("../%d", to).text, label_printf("web/%d/to%d", from, to).text),
                0);
    }
    struct buffer paths = {0};
    assert_true(file_tree_walk("web", add_path, &paths, &(struct error){0}));
    assert_int_equal(paths.length, 10 * strlen("0/file,") + 2 * strlen("10/file,"));
    buffer_truncate(&paths, 0);
    assert_true(file_tree_walk("web/0", add_path, &paths, &(struct error){0}));
    assert_int_equal(paths.length,
                     strlen("file,") + 9 * strlen("to1/file,") + 2 * strlen("to10/file,"));
    buffer_clear(&paths);
}

TEST(a_link_beside_its_target_is_no_second_trace)
{
    static const char *const links[] = {"latest", "zz"};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        const struct label link = label_printf("both/%s", links[i]);
        remove_tree("both");
        write_bundle("both/real.trace", 10);
        assert_int_equal(symlink("real.trace", link.text), 0);
        assert_string_equal(SQL(MOMENTS, "both"), "10");
        struct archive *writer = begin_packing("both.zip", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE);
        pack_folder(writer, "both/", "both");
        pack_entry(writer, link.text, NO_TEXT, "real.trace");
        archive_write_free(writer);
        assert_string_equal(SQL(MOMENTS, "both.zip"), "10");

        remove_tree("both");
        write_file("both/real", TEXT(STACKS));
        assert_int_equal(symlink("real", link.text), 0);
        assert_string_equal(SQL(LEAVES, "both"), LEAF_ROWS);
        assert_string_equal(SQL("SELECT name FROM warnings", "both"), "");
        write_file("both/README", TEXT("words"));
        assert_contains(SQL("SELECT count, detail FROM warnings", "both"),
                        "1|the files beside both/real ");
    }
}

/* As git-annex and Nix make one file of those with the same content. */
TEST(a_bundle_keeps_both_names_of_one_file)
{
    const char *const first = "shared.trace/corespace/run1/core/stores/indexed-store-0/schema.xml";
    const char *const second = "shared.trace/corespace/run2/core/stores/indexed-store-0/schema.xml";
    struct bundle_fixture fixture = {"shared.trace", XCODE_16, 1};
    while (fixture.run <= 2) {
        fixture_store(&fixture, "moments", "time:StartTime/T", NUMBERS((uint64_t)fixture.run));
        fixture_end_run(&fixture);
    }
    fixture_form(&fixture);
    assert_true(unlink(second) == 0 && link(first, second) == 0);
    assert_string_equal(SQL(MOMENTS, "shared.trace"), "2");
}

TEST(a_tar_with_no_magic_is_known_by_its_sum)
{
    write_file("plain", TEXT(STACKS));
    struct archive *writer = archive_write_new();
    archive_write_set_format_v7tar(writer);
    assert_int_equal(archive_write_open_filename(writer, "v7"), ARCHIVE_OK);
    pack_file(writer, "inner", "plain");
    archive_write_free(writer);
    assert_string_equal(SQL(LEAVES, "v7"), LEAF_ROWS);
}

TEST(compressions_one_over_another_share_the_limits)
{
    write_file("0", TEXT(STACKS));
    for (int count = 1; count <= 4; count++) {
        const struct label name = label_printf("%d", count);
        pack_alone(label_printf("%d", count - 1).text, name.text, ARCHIVE_FORMAT_RAW,
                   count % 2 ? ARCHIVE_FILTER_GZIP : ARCHIVE_FILTER_ZSTD);
        if (count < 4)
            assert_string_equal(SQL(LEAVES, name.text), LEAF_ROWS);
    }
    assert_contains(RUN("info", "4").err, "more than the limit of 3 times");

    /* Each of the two alone stays within the limit. */
    struct buffer dull = {0};
    while (dull.length < 24 << 20)
        buffer_printf(&dull, "main;f%099d 1\n", (int)(dull.length / 108 % 100));
    write_file("0", buffer_text(&dull));
    pack_alone("0", "1", ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP);
    pack_alone("1", "2", ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_ZSTD);
    assert_int_equal(RUN("info", "--no-cache", "1").status, 0);
    assert_contains(RUN("info", "--no-cache", "2").err, "limit of 250 times");
    buffer_clear(&dull);
}

TEST(a_large_zstd_window_is_not_called_damage)
{
    /* A frame with a window of 1 GiB, and one raw block. */
    write_file("long", TEXT("\x28\xB5\x2F\xFD\0\xA0\x31\0\0a;b 1\n"));
    const char *said = RUN("info", "long").err;
    assert_contains(said, "zstd -d --long");
    assert_lacks(said, "damaged");
}

RUN_TESTS(cmocka_unit_test(a_file_or_a_database_opens_through_every_wrapping),
          cmocka_unit_test(a_bundle_opens_from_a_tar_and_from_archives_within_archives),
          cmocka_unit_test(of_several_files_the_one_trace_is_taken_and_two_are_named),
          cmocka_unit_test(a_cut_or_changed_archive_never_passes_for_whole),
          cmocka_unit_test(the_limit_on_inflation_holds_in_every_wrapping_but_spares_padding),
          cmocka_unit_test(links_in_a_folder_are_followed_and_loops_end),
          cmocka_unit_test(an_export_and_a_link_to_it_count_once),
          cmocka_unit_test(links_in_an_archive_lead_only_within_it),
          cmocka_unit_test(text_is_decoded_by_its_mark_alone),
          cmocka_unit_test(no_folder_above_an_input_is_saved_with_it),
          cmocka_unit_test(folders_that_all_link_to_each_other_are_visited_once),
          cmocka_unit_test(a_link_beside_its_target_is_no_second_trace),
          cmocka_unit_test(a_bundle_keeps_both_names_of_one_file),
          cmocka_unit_test(a_tar_with_no_magic_is_known_by_its_sum),
          cmocka_unit_test(compressions_one_over_another_share_the_limits),
          cmocka_unit_test(a_large_zstd_window_is_not_called_damage))
