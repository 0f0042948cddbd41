/* Replays what the fuzzers found. findings/TARGET/ holds inputs that once broke that target. */
#include "import/common/io/folder.h"
#include "tests/fuzz/targets.h"

static const struct fuzz_target *target_of(const char *path)
{
    const struct fuzz_target *target = fuzz_targets;
    while (target->name && !text_is((struct text){path, strcspn(path, "/")}, target->name))
        target++;
    assert_non_null(target->name);
    return target;
}

TEST(no_finding_comes_back)
{
    struct error error = {0};
    char *root = string_printf("%s/tests/fuzz/findings", getenv("SOURCE_DIR"));
    struct folder *findings = folder_open_directory(root, &error);
    assert_string_equal(error.message, "");
    assert_true(findings->files.count > 0);
    struct buffer input = {0};
    ARRAY_EACH (const struct folder_file, file, &findings->files) {
        char *path = string_printf("%s/%s", root, file->path);
        read_file(path, &input);
        print_message("%s\n", file->path);
        target_of(file->path)->run(buffer_text(&input));
        free(path);
    }
    buffer_clear(&input);
    folder_close(findings);
    free(root);
}

RUN_TESTS(cmocka_unit_test(no_finding_comes_back))
