// expect: main { resume:1000 } body { step:1000 { pause_fiber:1000 } }
// fibers: body
// holds: main step
// not: lto
#include "switch.h"

static void *caller, *fiber;

NOINLINE void pause_fiber(void)
{
    switch_stack(&fiber, caller);
}

NOINLINE void step(int i)
{
    pause_fiber();
    if (i == 5)
        STRETCH();
}

NOINLINE void body(void)
{
    for (int i = 0;; i++)
        step(i);
}

NOINLINE void resume(void)
{
    switch_stack(&caller, fiber);
}

int main(void)
{
    fiber = make_stack(body, malloc(1 << 16), 1 << 16);
    for (int i = 0; i < 1000; i++)
        resume();
    STRETCH();
}
