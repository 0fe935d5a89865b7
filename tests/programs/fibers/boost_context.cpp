// The second fiber is destroyed while suspended, which unwinds it with an exception.
// expect: main { next:5 } generator:2 { yield:4 }
// fibers: other:2
// flags: -lboost_context
// output: 2 3 5 2
// holds: main
#include "tiny.h"

#include <boost/context/fiber.hpp>

using boost::context::fiber;

static int value;

NOINLINE void yield(fiber &caller, int prime)
{
    value = prime;
    caller = std::move(caller).resume();
}

NOINLINE fiber generator(fiber &&caller)
{
    yield(caller, 2);
    yield(caller, 3);
    yield(caller, 5);
    return std::move(caller);
}

NOINLINE int next(fiber &source)
{
    source = std::move(source).resume();
    return value;
}

int main()
{
    fiber whole(generator), partial(generator);
    for (int i = 0; i < 3; i++)
        printf("%d ", next(whole));
    STRETCH();
    next(whole);
    printf("%d\n", next(partial));
}
