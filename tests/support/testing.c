#include "tests/support/testing.h"

#include "core/live/preview.h"
#include "import/import.h"
#include "tui/commands/dispatch.h"

#include <dirent.h>
#include <ftw.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#define THOROUGH_FACTOR 4

static char *scratch_folder;
static pid_t scratch_owner;
static char *captured_out, *captured_err;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void scratch_end(void)
{
    if (getpid() == scratch_owner)
        remove_tree(scratch_folder);
}

void scratch_begin(void)
{
    const char *base = getenv("TMPDIR");
    scratch_folder = string_printf("%s/lanescope-test-XXXXXX", base && base[0] ? base : "/tmp");
    if (!mkdtemp(scratch_folder) || chdir(scratch_folder) != 0 || mkdir("tmp", 0700) != 0) {
        perror(scratch_folder);
        exit(EXIT_FAILURE);
    }
    scratch_owner = getpid();
    atexit(scratch_end);
    char *cache = string_printf("%s/cache", scratch_folder);
    char *state = string_printf("%s/state", scratch_folder);
    char *temporary = string_printf("%s/tmp", scratch_folder);
    setenv("XDG_CACHE_HOME", cache, 1);
    setenv("XDG_STATE_HOME", state, 1);
    setenv("TMPDIR", temporary, 1);
    unsetenv("NO_COLOR");
    unsetenv("LANESCOPE_CACHE_MB");
    free(temporary);
    free(state);
    free(cache);
}

void write_file(const char *path, struct text content)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char *folder = text_copy((struct text){path, (size_t)(slash - path)});
        mkdir(folder, 0700);
        free(folder);
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    if (content.length)
        assert_int_equal(fwrite(content.data, content.length, 1, file), 1);
    assert_int_equal(fclose(file), 0);
}

void read_file(const char *path, struct buffer *content)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    buffer_truncate(content, 0);
    for (size_t count = 1; count;) {
        count = fread(buffer_reserve(content, BUFSIZ), 1, BUFSIZ, file);
        buffer_advance(content, count);
    }
    fclose(file);
}

size_t count_files(const char *folder)
{
    DIR *directory = opendir(folder);
    if (!directory)
        return 0;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(directory));)
        count += entry->d_name[0] != '.';
    closedir(directory);
    return count;
}

int64_t rng_below(struct rng *rng, int64_t limit)
{
    rng->state++;
    return (int64_t)(hash_text(KEY_OF(rng->state)) % (uint64_t)limit);
}

int stride(int quick)
{
    if (getenv("EXHAUSTIVE"))
        return 1;
    return getenv("THOROUGH") ? (quick + THOROUGH_FACTOR - 1) / THOROUGH_FACTOR : quick;
}

int rounds(int all)
{
    return (all - 1) / stride(THOROUGH_FACTOR) + 1;
}

struct outcome run_arguments(const char *const *arguments)
{
    ARRAY(const char *) argv = {0};
    ARRAY_PUSH(&argv, "lanescope");
    for (; *arguments; arguments++)
        ARRAY_PUSH(&argv, *arguments);

    char *out_text = NULL, *err_text = NULL;
    size_t out_length, err_length;
    FILE *out = open_memstream(&out_text, &out_length);
    FILE *err = open_memstream(&err_text, &err_length);
    const int status = cli_run((int)argv.count, argv.items, &import_loader, out, err);
    fclose(out);
    fclose(err);
    ARRAY_CLEAR(&argv);
    free(captured_out);
    free(captured_err);
    captured_out = out_text;
    captured_err = err_text;
    return (struct outcome){status, captured_out, captured_err};
}

const char *query_rows(const char *const *arguments)
{
    const struct outcome outcome = run_arguments(arguments);
    if (outcome.status != 0)
        fail_msg("exit %d: %s", outcome.status, outcome.err);
    char *rows = captured_out + strcspn(captured_out, "\n");
    rows += *rows != '\0';
    for (char *c = rows; *c; c++) {
        if (*c == '\t')
            *c = '|';
        else if (*c == '\n' && !c[1])
            c[0] = '\0';
    }
    return rows;
}

void check_contains(const char *haystack, const char *needle, bool is_wanted, const char *file,
                    int line)
{
    if ((strstr(haystack, needle) != NULL) == is_wanted)
        return;
    fprintf(stderr, "\"%s\" is %s in:\n%s\n", needle, is_wanted ? "missing" : "unwanted", haystack);
    _fail(file, line);
}

void assert_as_saved(const char *path, const char *actual)
{
    assert_non_null(getenv("SOURCE_DIR"));
    char *full_path = string_printf("%s/%s", getenv("SOURCE_DIR"), path);
    if (getenv("UPDATE_EXPECTED"))
        write_file(full_path, text_of(actual));
    struct buffer expected = {0};
    read_file(full_path, &expected);
    const bool is_same = text_is(buffer_text(&expected), actual);
    buffer_clear(&expected);
    free(full_path);
    if (!is_same)
        fail_msg("%s differs; UPDATE_EXPECTED=1 would make it:\n%s", path, actual);
}

struct writer *begin_database(const char *path)
{
    const struct writer_options options = {.title = path, .demangle = import_loader.demangle};
    struct error error = {0};
    write_file(path, TEXT(""));
    struct writer *writer = writer_new(path, &options, &error);
    assert_string_equal(error.message, "");
    return writer;
}

struct trace *finish_database(struct writer *writer, const char *path)
{
    struct error error = {0};
    struct trace *trace = writer_finish(writer, &error) ? trace_open(path, &error) : NULL;
    writer_free(writer);
    assert_string_equal(error.message, "");
    return trace;
}

static void ignore_news(void *context)
{
    (void)context;
}

struct preview *preview_silently(struct writer *writer)
{
    return preview_new(writer, ignore_news, NULL);
}

bool preview_and_wait(struct preview *preview)
{
    const bool is_shown = preview_show(preview);
    while (preview_is_pending(preview))
        sched_yield();
    return is_shown;
}
