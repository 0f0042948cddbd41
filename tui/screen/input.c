#include "tui/screen/input.h"

#include "core/base/alloc.h"
#include "core/base/utf8.h"

#define MAX_COORDINATE 9999

static const struct {
    const char *name;
    uint32_t key;
} named_keys[] = {
    {"Tab", INPUT_TAB},
    {"Enter", INPUT_ENTER},
    {"Esc", INPUT_ESCAPE},
    {"Backspace", INPUT_BACKSPACE},
    {"Space", ' '},
    {"lt", '<'},
    {"Up", INPUT_UP},
    {"Down", INPUT_DOWN},
    {"Left", INPUT_LEFT},
    {"Right", INPUT_RIGHT},
    {"PgUp", INPUT_PAGE_UP},
    {"PgDn", INPUT_PAGE_DOWN},
    {"Home", INPUT_HOME},
    {"End", INPUT_END},
    {"Move", MOUSE_MOVE},
    {"Press", MOUSE_PRESS},
    {"Drag", MOUSE_DRAG},
    {"Release", MOUSE_RELEASE},
    {"WheelUp", MOUSE_WHEEL_UP},
    {"WheelDown", MOUSE_WHEEL_DOWN},
    {"WheelLeft", MOUSE_WHEEL_LEFT},
    {"WheelRight", MOUSE_WHEEL_RIGHT},
};

/* Takes off what precedes the separator, and the separator; or everything, if there is none. */
static struct text take_until(struct text *text, char separator)
{
    const char *found = text->length ? memchr(text->data, separator, text->length) : NULL;
    const struct text taken = {text->data, found ? (size_t)(found - text->data) : text->length};
    *text = text_skip(*text, taken.length + 1);
    return taken;
}

static bool read_name(struct text name, struct user_input *input)
{
    if (name.length == 3 && text_starts_with(name, "C-")) {
        input->key = CONTROL_KEY(name.data[2]);
        return true;
    }
    const struct text word = take_until(&name, ':');
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        if (!text_is(word, named_keys[i].name))
            continue;
        input->key = named_keys[i].key;
        if (!input_is_mouse(input))
            return true;
        uint64_t x, y;
        if (!text_to_uint(take_until(&name, ','), &x) || !text_to_uint(name, &y) ||
            x > MAX_COORDINATE || y > MAX_COORDINATE)
            return false;
        input->x = (int)x;
        input->y = (int)y;
        return true;
    }
    return false;
}

struct user_input input_next(struct text *script)
{
    struct user_input input = {0};
    if (script->data[0] == '<' && memchr(script->data, '>', script->length)) {
        struct text rest = text_skip(*script, 1);
        if (read_name(take_until(&rest, '>'), &input)) {
            *script = rest;
            return input;
        }
    }
    return (struct user_input){.key = utf8_next(script)};
}
