/* The targets that run the whole program. */
#include "core/base/utf8.h"
#include "tests/fuzz/pack.h"
#include "tests/fuzz/targets.h"

/* Through every view, and a little way into each. */
#define TOUR "--keys=j.<Enter><Esc>w]2jlj<Enter>3j4j.<Enter>5j<Enter>6j<Enter>"

static bool is_safe_to_print(const char *output)
{
    for (const char *c = output; *c; c++)
        if ((uint8_t)*c < ' ' && *c != '\n')
            return false;
    return true;
}

int fuzz_run(const char *const *arguments)
{
    const struct outcome outcome = run_arguments(arguments);
    REQUIRE(outcome.status == 0 || outcome.err[0]);
    REQUIRE(is_safe_to_print(outcome.out) && is_safe_to_print(outcome.err));
    return outcome.status;
}

void fuzz_import(struct text input)
{
    struct pack pack = {0};
    pack_decode(&pack, input);
    const struct load_request request = pack_unpack(&pack);
    pack_clear(&pack);

    const char *arguments[10] = {"render", "--no-cache", "--size=100x24", TOUR};
    size_t count = 4;
    if (import_option_values(&request.options, "package").count)
        arguments[count++] = "--package=package";
    if (import_option_values(&request.options, "codes").count)
        arguments[count++] = "--codes=codes";
    for (size_t i = 0; i < request.inputs.count; i++)
        arguments[count++] = request.inputs.items[i];
    REQUIRE(fuzz_run(arguments) <= 1);
}
