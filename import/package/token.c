#include "import/package/token.h"

#define SPACE " \t\r\n"

static struct token take_string(char **source)
{
    char *start = *source + 1, *from = start, *to = start;
    for (; *from && *from != '"'; from++) {
        from += from[0] == '\\' && from[1];
        *to++ = *from;
    }
    *source = from + (*from == '"');
    return (struct token){*from ? TOKEN_STRING : TOKEN_UNENDED_STRING,
                          {start, (size_t)(to - start)}};
}

struct token token_next(char **source)
{
    *source += strspn(*source, SPACE);
    while (**source == ';') { /* a comment */
        *source += strcspn(*source, "\n");
        *source += strspn(*source, SPACE);
    }
    const char first = **source;
    if (!first)
        return (struct token){TOKEN_END};
    if (first == '"')
        return take_string(source);
    if (strchr("()&", first))
        return (struct token){first == '('   ? TOKEN_OPEN
                              : first == ')' ? TOKEN_CLOSE
                                             : TOKEN_AND,
                              {(*source)++, 1}};

    *source += first == '?';
    const struct text word = {*source, strcspn(*source, SPACE "()&\";?")};
    *source += word.length;
    return (struct token){first == '?' ? TOKEN_VARIABLE : TOKEN_WORD, word};
}
