// expect: main { catcher:2 { middle:2 { leave:2 } after:2 } }
// holds: catcher
// fibers: other:0
#include "tiny.h"

#include <setjmp.h>

static jmp_buf back;

LEAF(after)

NOINLINE void leave(void)
{
    longjmp(back, 1);
}

NOINLINE void middle(void)
{
    TOUCH();
    leave();
}

NOINLINE void catcher(void)
{
    if (!setjmp(back))
        middle();
    STRETCH();
    after();
}

int main(void)
{
    catcher();
    catcher();
}
