// expect: main { next:4 } generator { yield:3 }
// fibers: generator
// output: 2 3 5
// holds: main generator
#include "contexts.h"

static ucontext_t caller, fiber;
static int value;

NOINLINE void yield(int prime)
{
    value = prime;
    swapcontext(&fiber, &caller);
    TOUCH();
}

NOINLINE void generator(void)
{
    yield(2);
    STRETCH();
    yield(3);
    yield(5);
    value = 0;
}

NOINLINE int next(void)
{
    swapcontext(&caller, &fiber);
    return value;
}

int main(void)
{
    make_context(&fiber, generator, NULL, &caller);
    int first = next();
    STRETCH();
    int second = next(), third = next();
    CHECK(next() == 0);
    printf("%d %d %d\n", first, second, third);
}
