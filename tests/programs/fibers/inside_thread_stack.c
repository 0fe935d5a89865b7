// The fiber's stack is a local array, so switching to it moves up the thread's own stack.
// expect: main { host { middle:3 { resume:3 { leaf:3 } } } } body { leaf:3 }
// fibers: body
// holds: resume
#include "contexts.h"

static ucontext_t caller, fiber;

LEAF(leaf)

NOINLINE void body(void)
{
    for (;;) {
        leaf();
        swapcontext(&fiber, &caller);
    }
}

NOINLINE void resume(int last)
{
    swapcontext(&caller, &fiber);
    if (last)
        STRETCH();
    leaf();
}

NOINLINE void middle(int last)
{
    resume(last);
    TOUCH();
}

NOINLINE void host(void)
{
    char stack[CONTEXT_STACK_BYTES];
    make_context(&fiber, body, stack, NULL);
    for (int i = 0; i < 3; i++)
        middle(i == 2);
}

int main(void)
{
    host();
}
