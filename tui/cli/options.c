/* Not getopt_long(), which keeps global state and differs between glibc and macOS in where it lets
 * options stand. */
#include "tui/cli/options.h"

const struct option_spec option_specs[OPTION_LIMIT] = {
#define X(id, ...) [OPTION_##id] = {__VA_ARGS__},
    OPTIONS(X)
#undef X
};

/* Sets `*attached` to a value that the word carries, as in --run=2 and -oOUT. */
static enum option find_option(const char *word, const char **attached)
{
    const bool is_long = word[1] == '-';
    const size_t length = is_long ? strcspn(word, "=") : 2;
    *attached = word[length] ? word + length + is_long : NULL;
    enum option option = 0;
    while (option < OPTION_LIMIT &&
           !(is_long ? text_is((struct text){word + 2, length - 2}, option_specs[option].name)
                     : word[1] == option_specs[option].short_name))
        option++;
    return option;
}

static bool launches_command(const struct arguments *arguments)
{
    const struct text name = text_of(arguments->words.count ? arguments->words.items[0] : NULL);
    return text_is(name, "record") || text_is(name, "live");
}

bool arguments_parse(struct arguments *arguments, int argc, const char *const *argv,
                     struct error *error)
{
    *arguments = (struct arguments){0};
    bool takes_options = true;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        /* A word that begins "-- " is SQL that begins with a comment. */
        if (!takes_options || word[0] != '-' || !word[1] ||
            text_starts_with(text_of(word), "-- ")) {
            ARRAY_PUSH(&arguments->words, word);
            continue;
        }
        if (strcmp(word, "--") == 0) {
            takes_options = false;
            while (launches_command(arguments) && ++i < argc)
                ARRAY_PUSH(&arguments->command, argv[i]);
            continue;
        }
        const char *value;
        const enum option option = find_option(word, &value);
        if (option == OPTION_LIMIT)
            return FAIL(error, "there is no option %s", word);
        const struct option_spec *spec = &option_specs[option];
        if (value && !spec->value_name)
            return FAIL(error, "--%s takes no value", spec->name);
        if (!value && spec->value_name && i + 1 == argc)
            return FAIL(error, "--%s needs its %s", spec->name, spec->value_name);
        if (!value)
            value = spec->value_name ? argv[++i] : "";
        ARRAY_PUSH(&arguments->values[option], value);
    }
    return true;
}

void arguments_clear(struct arguments *arguments)
{
    ARRAY_CLEAR(&arguments->words);
    ARRAY_CLEAR(&arguments->command);
    for (int option = 0; option < OPTION_LIMIT; option++)
        ARRAY_CLEAR(&arguments->values[option]);
}

struct path_list option_values(const struct arguments *arguments, enum option option)
{
    return (struct path_list){arguments->values[option].items, arguments->values[option].count};
}

const char *option_value(const struct arguments *arguments, enum option option)
{
    const struct path_list values = option_values(arguments, option);
    return values.count ? values.items[values.count - 1] : NULL;
}

bool option_is_given(const struct arguments *arguments, enum option option)
{
    return arguments->values[option].count > 0;
}

size_t option_choice(const struct arguments *arguments, enum option option, const char *const *list)
{
    const char *value = option_value(arguments, option);
    size_t position = 0;
    while (value && list[position] && strcmp(value, list[position]) != 0)
        position++;
    return position;
}

size_t options_given(const struct arguments *arguments, const enum option *list)
{
    size_t count = 0;
    for (; *list != OPTION_LIMIT; list++)
        count += option_is_given(arguments, *list);
    return count;
}

bool option_list_has(const enum option *list, enum option option)
{
    while (*list != OPTION_LIMIT && *list != option)
        list++;
    return *list == option;
}

struct import_options option_for_import(const struct arguments *arguments)
{
    static const enum option passed_on[] = {OPTION_PACKAGE, OPTION_CODES, OPTION_TIMEBASE,
                                            OPTION_EVENTS,  OPTION_CLASS, OPTION_SAMPLE_EVERY,
                                            OPTION_BUFFER};
    _Static_assert(COUNT_OF(passed_on) <= MAX_IMPORT_OPTIONS, "they must fit");
    struct import_options options = {0};
    for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
        const struct option_spec *spec = &option_specs[passed_on[i]];
        options.items[i] =
            (struct import_option){spec->name, option_values(arguments, passed_on[i]),
                                   strcmp(spec->value_name, "FILE") == 0};
    }
    return options;
}

struct output_request option_output(const struct arguments *arguments)
{
    const char *path = option_value(arguments, OPTION_OUTPUT);
    return (struct output_request){
        path && strcmp(path, "-") != 0 ? path : NULL,
        option_value(arguments, OPTION_FORCE) ? REPLACE_ANYTHING : REPLACE_SAME_KIND,
    };
}

bool option_read_range(const struct arguments *arguments, const struct bookmarks *bookmarks,
                       struct range *range, struct error *error)
{
    const char *text = option_value(arguments, OPTION_RANGE);
    const bool is_named = text && strchr(text, BOOKMARK_SIGN),
               has_ends = text && strstr(text, "..");
    if (!text || (is_named && !bookmarks))
        return true;
    if (!(is_named || has_ends) || !typed_range_read(text_of(text), bookmarks, range, error))
        return FAIL(error,
                    "--range takes two times such as 1.2s..1.5s, or a bookmark such as @slow, "
                    "not '%s'",
                    text);
    return range_length(*range) > 0 || !has_ends ||
           FAIL(error, "--range %s must end after it starts", text);
}

bool option_read_run(const char *value, int *run, struct error *error)
{
    return text_to_positive(text_of(value), run) ||
           FAIL(error, "--run takes the number of a run, not '%s'", value);
}
