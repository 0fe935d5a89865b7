// As QEMU does it: ucontext makes the stack, and longjmp does all later switching.
// expect: main { resume:5 } body { step:5 }
// fibers: body
// flags: -U_FORTIFY_SOURCE
// holds: main step
// not: windows
#include "contexts.h"

#include <setjmp.h>

static jmp_buf caller, fiber;
static ucontext_t first;

NOINLINE void step(int i)
{
    if (!_setjmp(fiber))
        _longjmp(caller, 1);
    if (i == 2)
        STRETCH();
}

NOINLINE void body(void)
{
    for (int i = 0;; i++)
        step(i);
}

NOINLINE void resume(int i)
{
    if (_setjmp(caller))
        return;
    if (i == 0)
        setcontext(&first);
    _longjmp(fiber, 1);
}

int main(void)
{
    make_context(&first, body, NULL, NULL);
    for (int i = 0; i < 5; i++)
        resume(i);
    STRETCH();
}
