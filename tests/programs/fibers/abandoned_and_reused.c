// Each fiber is left suspended, and the next starts on the same stack.
// expect: main deep:50 { middle:50 { park:50 } } shallow:50 { park:50 }
// fibers: deep:50 shallow:50
#include "contexts.h"

static ucontext_t caller, fiber;
static char stack[CONTEXT_STACK_BYTES];

NOINLINE void park(void)
{
    swapcontext(&fiber, &caller);
    abort();
}

NOINLINE void middle(void)
{
    TOUCH();
    park();
}

NOINLINE void deep(void)
{
    TOUCH();
    middle();
}

NOINLINE void shallow(void)
{
    TOUCH();
    park();
}

int main(void)
{
    for (int i = 0; i < 100; i++) {
        make_context(&fiber, i % 2 ? deep : shallow, stack, NULL);
        swapcontext(&caller, &fiber);
    }
}
