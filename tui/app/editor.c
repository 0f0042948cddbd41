#include "tui/app/editor.h"

#include "tui/screen/signals.h"
#include "tui/screen/terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static void add_words(struct editor_command *command, const char *text)
{
    while (text && *(text += strspn(text, " \t"))) {
        struct buffer word = {0};
        for (char quote = 0; *text && (quote || !strchr(" \t", *text)); text++) {
            if (*text == quote)
                quote = 0;
            else if (!quote && strchr("\"'", *text))
                quote = *text;
            else
                buffer_add_char(&word, *text);
        }
        ARRAY_PUSH(&command->words, xstrdup(buffer_string(&word)));
        buffer_clear(&word);
    }
}

void editor_command_init(struct editor_command *command, const char *editor, const char *path,
                         uint32_t line)
{
    *command = (struct editor_command){0};
    add_words(command, editor);
    const struct text name =
        text_basename(text_of(command->words.count ? command->words.items[0] : NULL));
    /* Most editors take vi's +LINE. These would open a file of that name. */
    if (is_among(name, "code codium cursor"))
        ARRAY_PUSH(&command->words, xstrdup("--goto"));
    if (is_among(name, "code codium cursor subl zed")) {
        ARRAY_PUSH(&command->words, string_printf("%s:%" PRIu32, path, line));
    } else {
        ARRAY_PUSH(&command->words, string_printf("+%" PRIu32, line));
        ARRAY_PUSH(&command->words, xstrdup(path));
    }
    ARRAY_PUSH(&command->words, NULL);
}

void editor_command_clear(struct editor_command *command)
{
    ARRAY_EACH (char *, word, &command->words)
        free(*word);
    ARRAY_CLEAR(&command->words);
}

/* Ctrl-Z and Ctrl-C reach this process too. It stops with the editor, and otherwise ignores them.
 */
static int await(pid_t child)
{
    int status = 0;
    for (;;) {
        const pid_t result = waitpid(child, &status, WUNTRACED);
        signals_take_interrupt();
        signals_take_suspend();
        if (result == child && WIFSTOPPED(status))
            signals_suspend();
        else if (result == child || errno != EINTR || signals_ending())
            return status;
    }
}

bool editor_run(const char *path, uint32_t line, struct error *error)
{
    const char *editor = getenv("EDITOR");
    if (!text_trim(text_of(editor)).length)
        editor = getenv("VISUAL");
    if (!text_trim(text_of(editor)).length)
        return FAIL(error, "Set EDITOR to your editor, such as vim, and start again");
    struct editor_command command;
    editor_command_init(&command, editor, path, line);
    char *const *words = command.words.items;

    /* Standard input may be the pipe that the trace came through. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, terminal_lend(), STDIN_FILENO);
    pid_t child;
    const int failure = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    const int status = failure ? 0 : await(child);
    terminal_take_back();
    posix_spawn_file_actions_destroy(&actions);

    if (failure)
        error_set(error, "Cannot run %s: %s", words[0], strerror(failure));
    else if (status)
        error_set(error, "%s did not end well", words[0]);
    editor_command_clear(&command);
    return !failure && !status;
}
