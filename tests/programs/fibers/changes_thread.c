// expect: main carrier:6 { leaf:6 } body { outer { step:6 { leaf:5 } } }
// fibers: body
#include "contexts.h"
#include "threads.h"

static ucontext_t caller, fiber;

LEAF(leaf)

NOINLINE void step(void)
{
    swapcontext(&fiber, &caller);
    leaf();
}

NOINLINE void outer(void)
{
    for (;;)
        step();
}

NOINLINE void body(void)
{
    TOUCH();
    outer();
}

NOINLINE void *carrier(void *argument)
{
    swapcontext(&caller, &fiber);
    leaf();
    return NULL;
}

int main(void)
{
    make_context(&fiber, body, NULL, NULL);
    for (int i = 0; i < 6; i++)
        run_threads(1, carrier);
}
