// Templates, methods and lambdas, with nothing from any library.
#include "hash.h"

volatile unsigned seed, sink;

namespace geometry {
template <class T> struct Point {
    T x, y;
    T dot(const Point &other) const { return x * other.x + y * other.y; }
    Point operator+(const Point &other) const { return {x + other.x, y + other.y}; }
};

template <class T, class Visit> __attribute__((noinline)) T walk(Point<T> step, Visit visit)
{
    Point<T> at = step;
    T sum = 0;
    for (unsigned i = 0; i < seed; i++, at = at + step)
        sum += visit(at);
    return sum;
}

namespace {
struct Ruler {
    unsigned scale;
    unsigned measure(Point<unsigned> p) const { return stir(p.dot(p) * scale); }
};
} // namespace
} // namespace geometry

int main()
{
    using namespace geometry;
    struct Local {
        __attribute__((noinline)) static unsigned twice(unsigned x) { return mix(x) * 2; }
    };
    const Ruler ruler = {seed};
    sink = walk(Point<unsigned>{seed, 2}, [&](Point<unsigned> p) { return ruler.measure(p); });
    sink = walk(Point<long>{seed, 3}, [](Point<long> p) { return p.dot(p) + Local::twice(seed); });
    return 0;
}
