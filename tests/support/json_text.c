#include "tests/support/json_text.h"

#include <inttypes.h>

const char *json_file_named(const char *path, const char *text)
{
    char *json = xstrdup(text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    write_file(path, text_of(json));
    free(json);
    return path;
}

const char *json_file(const char *text)
{
    static struct label path;
    path = label_printf("%" PRIx64 ".json", hash_text(text_of(text)));
    return json_file_named(path.text, text);
}
