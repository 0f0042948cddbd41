/* Calls that are inlined several deep, and one that is not, with nothing from any library. */
#include "hash.h"

volatile unsigned rounds = 3000000, sink;

__attribute__((noinline)) static unsigned work(unsigned count)
{
    unsigned sum = 1;
    for (unsigned i = 0; i < count; i++)
        sum += stir(sum + i);
    if (__builtin_expect(sum == 7, 0))
        sink = stir(rounds);
    return sum;
}

static inline unsigned run(unsigned count)
{
    return work(count);
}

int main(void)
{
    const unsigned result = run(rounds);
    sink = result;
    return 0;
}
