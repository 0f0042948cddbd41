#include "tests/support/demangling.h"

#include "import/symbols/demangle/demangle.h"

#define DAMAGED_COPIES 200

/* The copy has no NUL after it, so that a sanitizer sees a read past the end. */
static bool demangle_exact(struct text name, struct buffer *out)
{
    char *copy = xcalloc(name.length + !name.length, 1);
    memcpy(copy, name.data, name.length);
    buffer_truncate(out, 0);
    const bool is_read = demangle((struct text){copy, name.length}, out);
    assert_int_equal(is_read, out->length > 0);
    assert_true(out->length <= MAX_DEMANGLED_BYTES);
    free(copy);
    return is_read;
}

static void check_damaged(struct text name, struct buffer *out)
{
    struct rng rng = {name.length};
    for (size_t length = 0; length < name.length; length++)
        demangle_exact((struct text){name.data, length}, out);
    for (int i = 0; i < DAMAGED_COPIES && name.length; i++) {
        char *damaged = text_copy(name);
        for (int64_t left = rng_below(&rng, 3); left >= 0; left--)
            damaged[rng_below(&rng, (int64_t)name.length)] = (char)('$' + rng_below(&rng, 87));
        demangle_exact(text_of(damaged), out);
        free(damaged);
    }
}

void check_names(const struct name_pair *pairs, size_t count)
{
    struct buffer out = {0};
    for (const struct name_pair *pair = pairs; pair < pairs + count; pair++) {
        const bool is_read = demangle_exact(text_of(pair->stored), &out);
        assert_string_equal(is_read ? buffer_string(&out) : pair->stored,
                            pair->readable ? pair->readable : pair->stored);
        check_damaged(text_of(pair->stored), &out);
    }
    buffer_clear(&out);
}

void assert_stays_mangled(struct text name)
{
    struct buffer out = {0};
    assert_false(demangle_exact(name, &out));
    buffer_clear(&out);
}

void add_repeated(struct buffer *out, const char *piece, size_t count)
{
    while (count--)
        buffer_add_string(out, piece);
}
