#include "core/base/shell.h"

#include "core/base/utf8.h"

#include <stdlib.h>
#include <unistd.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_"

void shell_add_word(struct buffer *line, const char *word)
{
    /* zsh expands a word that begins with an equals sign. */
    if (word[0] && word[0] != '=' && !word[strspn(word, PLAIN_CHARACTERS)]) {
        buffer_printf(line, " %s", word);
        return;
    }
    buffer_add_string(line, " '");
    for (struct text rest = text_of(word); rest.length;) {
        const char *start = rest.data;
        const size_t length_before = rest.length;
        const uint32_t code = utf8_next(&rest);
        const struct text bytes = {start, length_before - rest.length};
        const bool is_stray_byte = bytes.length == 1 && (uint8_t)*start >= 0x80;
        if (code == '\'' || code == '\\') {
            buffer_printf(line, "'\\%c'", (char)code); /* fish reads escapes within quotes too */
        } else if (code == '\n' || (utf8_is_printable(code) && !is_stray_byte)) {
            buffer_add(line, bytes); /* $(...) would drop a newline */
        } else {
            for (size_t i = 0; i < bytes.length; i++)
                buffer_printf(line, "'\"$(printf '\\%03o')\"'", (uint8_t)start[i]);
        }
    }
    buffer_add_char(line, '\'');
}

char *shell_absolute_path(const char *path)
{
    while (path[0] == '.' && path[1] == '/' && path[2] != '/')
        path += 2;
    char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *whole = string_printf("%s%s%s", folder ? folder : "", folder ? "/" : "", path);
    free(folder);
    return whole;
}
