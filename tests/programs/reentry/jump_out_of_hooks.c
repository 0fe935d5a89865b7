// The handler never returns to the hook that it interrupted.
// expect: main { after:1000 { after_leaf:1000 } }
// calls: handler:300 step:* leaf:*
// holds: main
#include "tiny.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

static sigjmp_buf back;

LEAF(leaf)
LEAF(after_leaf)

NOINLINE void step(void)
{
    leaf();
    TOUCH();
}

NOINLINE void after(void)
{
    after_leaf();
    TOUCH();
}

NOINLINE void handler(int number)
{
    siglongjmp(back, 1);
}

int main(void)
{
    signal(SIGALRM, handler);
    for (volatile int i = 0; i < 300; i++) {
        if (sigsetjmp(back, 1))
            continue;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
        for (;;)
            step();
    }
    STRETCH();
    for (int i = 0; i < 1000; i++)
        after();
}
