/* The written pages against the tree and the program: links lead somewhere, and examples do what
 * they say. docs/dev/testing.md says which parts of a page are run. */
#include "core/base/file_tree.h"
#include "tests/support/testing.h"

#include <ctype.h>
#include <regex.h>
#include <unistd.h>

struct page {
    const char *path; /* from the top of the source */
    const char *text;
};

/* Is given a pattern's first group. */
typedef void match_check(const struct page *page, const char *match);

static char *source_path(const char *path)
{
    return string_printf("%s/%s", getenv("SOURCE_DIR"), path);
}

static bool source_exists(const char *path)
{
    char *full_path = source_path(path);
    const bool exists = access(full_path, F_OK) == 0;
    free(full_path);
    return exists;
}

/* The caller frees it. */
static char *read_source(const char *path)
{
    struct buffer content = {0};
    char *full_path = source_path(path);
    read_file(full_path, &content);
    char *text = text_copy(buffer_text(&content));
    buffer_clear(&content);
    free(full_path);
    return text;
}

static int check_matches(const struct page *page, const char *text, const char *pattern,
                         match_check *check)
{
    regex_t regex;
    regmatch_t groups[2];
    int count = 0;
    assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED), 0);
    for (; regexec(&regex, text, COUNT_OF(groups), groups, 0) == 0; text += groups[0].rm_eo) {
        char *match = text_copy(
            (struct text){text + groups[1].rm_so, (size_t)(groups[1].rm_eo - groups[1].rm_so)});
        check(page, match);
        free(match);
        count++;
    }
    regfree(&regex);
    return count;
}

struct page_walk {
    const char *folder, *suffix, *pattern;
    match_check *check;
    int match_count;
};

static void check_file(struct page_walk *walk, const char *path)
{
    char *text = read_source(path);
    walk->match_count +=
        check_matches(&(struct page){path, text}, text, walk->pattern, walk->check);
    free(text);
}

static bool visit(void *context, const char *path, const struct stat *status, struct error *error)
{
    (void)status, (void)error;
    struct page_walk *walk = context;
    char *whole_path = string_printf("%s/%s", walk->folder, path);
    if (text_ends_with(text_of(path), walk->suffix))
        check_file(walk, whole_path);
    free(whole_path);
    return true;
}

static void check_folder(struct page_walk *walk)
{
    char *folder = source_path(walk->folder);
    assert_true(file_tree_walk(folder, visit, walk, &(struct error){0}));
    free(folder);
}

static void check_pages(const char *pattern, match_check *check)
{
    struct page_walk walk = {"docs", ".md", pattern, check};
    check_folder(&walk);
    check_file(&walk, "README.md");
    check_file(&walk, "CHANGELOG.md");
    assert_true(walk.match_count > 0);
}

/* ---- Links ---- */

/* An anchor is a heading in lower case, with hyphens for spaces and no punctuation. */
static bool has_heading(const char *text, const char *anchor)
{
    struct buffer name = {0};
    bool is_found = false;
    for (const char *at = text; !is_found && (at = strstr(at, "\n#"));) {
        buffer_truncate(&name, 0);
        for (at += 1 + strspn(at + 1, "# "); *at && *at != '\n'; at++)
            if (isalnum((unsigned char)*at) || strchr(" -_", *at))
                buffer_add_char(&name, (char)(*at == ' ' ? '-' : tolower((unsigned char)*at)));
        is_found = text_is(buffer_text(&name), anchor);
    }
    buffer_clear(&name);
    return is_found;
}

static bool link_holds(const char *page_path, const char *link)
{
    const int folder_length = (int)(text_basename(text_of(page_path)).data - page_path);
    const int file_length = (int)strcspn(link, "#");
    char *path = file_length
                     ? string_printf("%.*s%.*s", folder_length, page_path, file_length, link)
                     : xstrdup(page_path);
    bool holds = source_exists(path);
    if (holds && link[file_length]) {
        char *text = read_source(path);
        holds = has_heading(text, link + file_length + 1);
        free(text);
    }
    free(path);
    return holds;
}

static void check_link(const struct page *page, const char *link)
{
    if (!strstr(link, "://") && !link_holds(page->path, link))
        fail_msg("%s links to %s, which is not there", page->path, link);
}

static void check_path(const struct page *page, const char *path)
{
    if (!source_exists(path))
        fail_msg("%s names %s, which is not there", page->path, path);
}

TEST(a_link_needs_its_file_and_its_heading)
{
    assert_true(link_holds("docs/dev/testing.md", "../../README.md#limits"));
    assert_true(link_holds("README.md", "#manual"));
    assert_false(link_holds("docs/dev/testing.md", "README.md"));
    assert_false(link_holds("README.md", "#manua"));
}

TEST(the_pages_link_to_what_is_there)
{
    check_pages("]\\(([^)]+)\\)", check_link);
    check_pages("`((core|import|tui|data|tests|docs)/[-a-z0-9_./]*)`", check_path);
    if (source_exists(".ci")) /* which a tarball leaves out */
        check_pages("`(\\.ci/[-a-z]+)", check_path);
}

TEST(the_code_names_pages_that_are_there)
{
    static const char *const folders[] = {"core", "import", "tui", "data", "tests"};
    static const char *const suffixes[] = {".c", ".h", ".sql"};
    struct page_walk walk = {.pattern = "(docs/[-a-z/]+\\.md)", .check = check_path};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        for (size_t j = 0; j < COUNT_OF(suffixes); j++) {
            walk.folder = folders[i];
            walk.suffix = suffixes[j];
            check_folder(&walk);
        }
    }
    assert_true(walk.match_count > 0);
}

static void check_listed(const struct page *page, const char *title)
{
    char *readme = read_source("README.md");
    if (!strstr(readme, page->path))
        fail_msg("the README does not list \"%s\", %s", title, page->path);
    free(readme);
}

TEST(the_readme_lists_every_page)
{
    struct page_walk walk = {"docs", ".md", "^# ([^\n]+)", check_listed};
    check_folder(&walk);
    assert_true(walk.match_count > 0);
}

/* ---- Examples ---- */

static struct text next_line(const char **rest)
{
    const struct text line = {*rest, strcspn(*rest, "\n")};
    *rest += line.length + (line.data[line.length] == '\n');
    return line;
}

static void check_query(const struct page *page, const char *query)
{
    if (!*SQL(query, "demo.db"))
        fail_msg("a query in %s gives no rows: %s", page->path, query);
}

/* Returns what follows the line in the output. */
static const char *find_printed(const struct page *page, const char *output, struct text line)
{
    char *copy = text_copy(line);
    for (char *piece = copy, *gap; piece; piece = gap ? gap + strlen("...") : NULL) {
        if ((gap = strstr(piece, "...")))
            *gap = '\0';
        const char *found = strstr(output, piece);
        if (found)
            output = found + strlen(piece);
        else
            fail_msg("%s shows \"%s\", which is not in:\n%s", page->path, piece, output);
    }
    free(copy);
    return output;
}

static void check_session(const struct page *page, const char *session)
{
    struct buffer script = {0}, output = {0};
    buffer_add_string(&script, "lanescope() { \"$LANESCOPE\" \"$@\"; }\n");
    for (const char *rest = session; *rest;) {
        const struct text line = next_line(&rest);
        if (text_starts_with(line, "$ "))
            buffer_printf(&script, "%.*s\n", TEXT_ARGS(text_skip(line, 2)));
    }
    write_file("session.sh", buffer_text(&script));
    assert_int_equal(system("sh session.sh > printed 2>&1"), 0); /* NOLINT(cert-env33-c) */
    read_file("printed", &output);
    const char *unread = buffer_string(&output);
    for (const char *rest = session; *rest;) {
        const struct text line = next_line(&rest);
        if (!text_starts_with(line, "$ "))
            unread = find_printed(page, unread, line);
    }
    buffer_clear(&output);
    buffer_clear(&script);
}

/* A cell has typed text as code, and keys such as Enter by name. Returns the next cell. */
static const char *add_keys(struct buffer *keys, const char *cell)
{
    while (*(cell += strspn(cell, " ")) != '|') {
        const bool is_typed = *cell == '`';
        const int length = (int)strcspn(cell + is_typed, is_typed ? "`" : " |");
        assert_true(length > 0);
        buffer_printf(keys, is_typed ? "%.*s" : "<%.*s>", length, cell + is_typed);
        cell += length + (is_typed ? 2 : 0);
    }
    return cell + 1;
}

static void check_shown(const struct page *screen, const char *quoted)
{
    if (!strstr(screen->text, quoted))
        fail_msg("%s quotes \"%s\", which is not in:\n%s", screen->path, quoted, screen->text);
}

static void check_tour(const struct page *page, const char *rows)
{
    struct buffer keys = {0};
    while (*rows) {
        char *row = text_copy(next_line(&rows));
        const char *result = add_keys(&keys, row + strlen("|"));
        const struct outcome outcome =
            RUN("render", "--size=100x30", "--keys", buffer_string(&keys), "demo.db");
        assert_int_equal(outcome.status, 0);
        if (!check_matches(&(struct page){page->path, outcome.out}, result, "`([^`]+)`",
                           check_shown))
            fail_msg("%s quotes nothing from the screen in: %s", page->path, row);
        free(row);
    }
    buffer_clear(&keys);
}

TEST(the_examples_work_on_the_demo)
{
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    check_pages("```sql\n([^`]+)```", check_query);
    check_pages("```console\n([^`]+)```", check_session);
    check_pages("\n\\| Press \\|[^\n]*\n[-|]+\n((\\|[^\n]*\n)+)", check_tour);
}

RUN_TESTS(cmocka_unit_test(a_link_needs_its_file_and_its_heading),
          cmocka_unit_test(the_pages_link_to_what_is_there),
          cmocka_unit_test(the_code_names_pages_that_are_there),
          cmocka_unit_test(the_readme_lists_every_page),
          cmocka_unit_test(the_examples_work_on_the_demo))
