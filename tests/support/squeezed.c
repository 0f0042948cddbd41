#include "tests/support/squeezed.h"

#define SCRIPT_COUNT 60
#define KEYS_PER_SCRIPT 60

const char *squeezed(struct outcome outcome)
{
    static char text[1 << 16];
    if (outcome.status)
        fail_msg("%s", outcome.err);
    size_t length = 0;
    for (const char *c = outcome.out; *c && length + 1 < sizeof text; c++)
        if (*c != ' ' || c[1] != ' ')
            text[length++] = *c;
    text[length] = '\0';
    return text;
}

const char *squeezed_screen(const char *file, const char *size, const char *keys)
{
    return squeezed(RUN("render", "--size", size, "--keys", keys, file));
}

void press_random_keys(const char *file, const char *first, const char *const *keys, size_t count)
{
    struct rng rng = {7};
    struct buffer script = {0};
    for (int round = 0; round < rounds(SCRIPT_COUNT); round++) {
        buffer_truncate(&script, 0);
        buffer_add_string(&script, first);
        for (int i = 0; i < KEYS_PER_SCRIPT; i++)
            buffer_add_string(&script, keys[rng_below(&rng, (int64_t)count)]);
        const int width = 40 + (int)rng_below(&rng, 120), height = 10 + (int)rng_below(&rng, 30);
        const struct label size = label_printf("%dx%d", width, height);
        /* The narrowest screens cut the title short. */
        assert_contains(squeezed_screen(file, size.text, script.data),
                        label_printf("%.6s", file).text);
    }
    buffer_clear(&script);
}
