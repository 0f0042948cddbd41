#include "import/record/workload.h"

#include "core/base/alloc.h"
#include "core/base/progress.h"
#include "core/base/units.h"

#include <poll.h>

#define LIFETIME_NS (10 * NS_PER_S)
#define SPIN_NS (20 * NS_PER_MS)

/* The self-test looks for this name. */
__attribute__((noinline)) static void workload_spin(void)
{
    for (const int64_t end_ns = monotonic_ns() + SPIN_NS; monotonic_ns() < end_ns;)
        for (volatile int step = 0; step < 1000; step++)
            continue;
}

/* The sleeps differ in length, so that signposts on a wrong clock cannot fit between them. */
void workload_run(const struct kernel *kernel, bool (*should_stop)(void))
{
    const int64_t end_ns = monotonic_ns() + LIFETIME_NS;
    for (int round = 0; !should_stop() && monotonic_ns() < end_ns; round++) {
        kernel->signpost(kernel->context, false);
        workload_spin();
        kernel->signpost(kernel->context, true);
        poll(NULL, 0, 10 + round * 7 % 23);
    }
}

char *workload_find_program(const struct kernel *kernel, struct error *error)
{
    char path[OWN_PATH_BYTES];
    const int code = kernel->own_path(kernel->context, path);
    if (code)
        error_set(error, "cannot find lanescope's own file: %s", strerror(code));
    return code ? NULL : xstrdup(path);
}
