#include "tui/app/view.h"

#include <strings.h>

enum view_id view_named(const char *name)
{
    enum view_id view = 0;
    while (view < VIEW_LIMIT && strcasecmp(views[view]->name, name) != 0)
        view++;
    return view;
}

const struct action *action_for_key(const struct action *table, uint32_t key)
{
    for (; table && table->help; table++) {
        for (const char *keys = table->keys; keys && *keys;) {
            struct text spelling = next_word(&keys);
            if (input_next(&spelling).key == key)
                return table;
        }
    }
    return NULL;
}

const struct action *action_named(const struct action *table, struct text name)
{
    for (; table && table->help; table++)
        if (table->name && text_is(name, table->name))
            return table;
    return NULL;
}

struct label action_keys_label(const struct action *action)
{
    struct label label = {0};
    for (const char *keys = action->keys; keys && *keys;) {
        struct text key = next_word(&keys);
        if (key.length > 2)
            key = (struct text){key.data + 1, key.length - 2};
        label = label_printf("%s%s%.*s", label.text, label.text[0] ? " " : "", TEXT_ARGS(key));
    }
    return label;
}
