#include "core/base/alloc.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

static void (*_Atomic undo_on_failure)(void);

void alloc_on_failure(void (*undo)(void))
{
    undo_on_failure = undo;
}

static void *checked(void *block)
{
    static const char message[] = "lanescope: out of memory\n";
    if (block)
        return block;
    void (*undo)(void) = atomic_exchange(&undo_on_failure, NULL);
    if (undo)
        undo();
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *xrealloc(void *block, size_t count, size_t size)
{
    return checked(count > SIZE_MAX / size ? NULL : realloc(block, (count ? count : 1) * size));
}

char *xstrdup(const char *string)
{
    return checked(strdup(string));
}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    const size_t grown = *capacity + *capacity / 2 + 4;
    *capacity = wanted > grown ? wanted : grown;
    return xrealloc(items, *capacity, size);
}

void *array_resize(void *items, size_t *count, size_t *capacity, size_t wanted, size_t size)
{
    char *bytes = array_reserve(items, capacity, wanted, size);
    if (wanted > *count)
        memset(bytes + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return bytes;
}
