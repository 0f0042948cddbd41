/* Command lines for people to paste into sh. */
#ifndef CORE_BASE_SHELL_H
#define CORE_BASE_SHELL_H

#include "core/base/text.h"

/* Adds a space and the word, quoted so that sh takes it as it is, and safe to print. */
void shell_add_word(struct buffer *line, const char *word);

/* The path from the root, with no link followed, so that it works in any folder. The caller frees
 * it. */
char *shell_absolute_path(const char *path);

#endif
