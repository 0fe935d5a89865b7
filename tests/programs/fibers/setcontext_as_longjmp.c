// expect: main { leave:3 after }
// fibers: other:0
// holds: main
// not: windows
#include "contexts.h"

static ucontext_t back;
static volatile int rounds;

LEAF(after)

NOINLINE void leave(void)
{
    setcontext(&back);
    abort();
}

int main(void)
{
    getcontext(&back);
    if (rounds++ < 3)
        leave();
    STRETCH();
    after();
}
