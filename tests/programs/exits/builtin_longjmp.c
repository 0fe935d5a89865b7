// expect: main { catcher { middle { leave } after } }
// holds: catcher
#include "tiny.h"

static void *back[5];

LEAF(after)

NOINLINE void leave(void)
{
    __builtin_longjmp(back, 1);
}

NOINLINE void middle(void)
{
    TOUCH();
    leave();
}

NOINLINE void catcher(void)
{
    if (!__builtin_setjmp(back))
        middle();
    STRETCH();
    after();
}

int main(void)
{
    catcher();
}
