// expect: main { leave:100000 after }
// flags: -D_FORTIFY_SOURCE=2
// holds: main
// not: O0
#include "tiny.h"

#include <setjmp.h>

static jmp_buf back;

LEAF(after)

NOINLINE void leave(void)
{
    longjmp(back, 1);
}

int main(void)
{
    for (volatile int i = 0; i < 100000; i++)
        if (!setjmp(back))
            leave();
    STRETCH();
    after();
}
