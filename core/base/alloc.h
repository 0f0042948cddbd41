/* Allocation that does not return failure, and growable arrays.
 *
 * Sizes that come from input are checked against a stated limit before they get here, so running
 * out of memory is the machine's condition and not the file's: the program says so and exits. */
#ifndef CORE_BASE_ALLOC_H
#define CORE_BASE_ALLOC_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *string) __attribute__((returns_nonnull));

/* Sets what must be undone before that exit, or NULL. It may be called on any thread, while the
 * others run on; so nothing else is, not even what atexit() was given. */
void alloc_on_failure(void (*undo)(void));

/* A zeroed ARRAY is empty. Growing moves the items, so keep indexes and not pointers. */
#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

#define ARRAY_RESERVE(array, wanted) \
    ((array)->items =                \
         array_reserve((array)->items, &(array)->capacity, (wanted), sizeof *(array)->items))

#define ARRAY_PUSH(array, ...)                                                                 \
    (ARRAY_RESERVE(array, (array)->count + 1), (array)->items[(array)->count] = (__VA_ARGS__), \
     (void)(array)->count++)

/* For an array that is filled while out of the cache: asks for the room of the next few pushes. */
#define ARRAY_PREFETCH_END(array)                                     \
    ((array)->count + 3 < (array)->capacity                           \
         ? __builtin_prefetch(&(array)->items[(array)->count + 3], 1) \
         : (void)0)

/* Items that this adds are zeroed. */
#define ARRAY_RESIZE(array, wanted)                                                               \
    ((array)->items = array_resize((array)->items, &(array)->count, &(array)->capacity, (wanted), \
                                   sizeof *(array)->items))

#define ARRAY_SORT(array, compare)                                                               \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) \
                        : (void)0)

#define ARRAY_CLEAR(array) \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

#define ARRAY_EACH(type, item, array) \
    for (type *item = (array)->items; item && item < (array)->items + (array)->count; item++)

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
    __attribute__((returns_nonnull));
void *array_resize(void *items, size_t *count, size_t *capacity, size_t wanted, size_t size)
    __attribute__((returns_nonnull));

static inline void *array_reserve(void *items, size_t *capacity, size_t wanted, size_t size)
{
    return items && wanted <= *capacity ? items : array_grow(items, capacity, wanted, size);
}

#endif
