#include "tui/screen/input.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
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

static bool read_name(struct text name, struct user_input *input)
{
    if (name.length == 3 && text_starts_with(name, "C-")) {
        input->key = CONTROL_KEY(name.data[2]);
        return true;
    }
    const struct text word = text_take_until(&name, ':');
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        if (!text_is(word, named_keys[i].name))
            continue;
        input->key = named_keys[i].key;
        if (!input_is_mouse(input))
            return true;
        uint64_t x, y;
        if (!text_to_uint(text_take_until(&name, ','), &x) || !text_to_uint(name, &y) ||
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
        if (read_name(text_take_until(&rest, '>'), &input)) {
            *script = rest;
            return input;
        }
    }
    return (struct user_input){.key = utf8_next(script)};
}

void input_spell(struct buffer *script, const struct user_input *input)
{
    size_t i = 0;
    while (i < COUNT_OF(named_keys) && named_keys[i].key != input->key)
        i++;
    if (input_is_mouse(input))
        buffer_printf(script, "<%s:%d,%d>", named_keys[i].name, CLAMP(input->x, 0, MAX_COORDINATE),
                      CLAMP(input->y, 0, MAX_COORDINATE));
    else if (i < COUNT_OF(named_keys))
        buffer_printf(script, "<%s>", named_keys[i].name);
    else if (input->key < ' ')
        buffer_printf(script, "<C-%c>", (char)(input->key | 0x60));
    else
        utf8_add(script, input->key);
}

void input_spell_text(struct buffer *script, struct text text)
{
    for (size_t i = 0; i < text.length; i++) {
        const uint8_t c = (uint8_t)text.data[i];
        if (c == '<')
            buffer_add_string(script, "<lt>");
        else
            buffer_add_char(script, (char)(c < ' ' ? ' ' : c)); /* or it would act as a key */
    }
}

void input_spell_command(struct buffer *script, const char *name, const char *operand)
{
    buffer_printf(script, ":%s ", name);
    input_spell_text(script, text_of(operand));
    buffer_add_string(script, "<Enter>");
}
