// Signals land all over a loop that is mostly hooks. The program counts for itself.
#include "tiny.h"

#include <signal.h>
#include <sys/time.h>

static volatile long handled;

LEAF(leaf)
LEAF(in_handler)

NOINLINE void step(void)
{
    leaf();
    TOUCH();
}

NOINLINE void handler(int number)
{
    in_handler();
    step();
    handled++;
}

INLINE void storm(int flags)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    long steps = 0;
    for (; handled < 1500; steps++)
        step();
    signal(SIGALRM, SIG_IGN);
    COUNTED("step:%ld leaf:%ld handler:%ld in_handler:%ld", steps + handled, steps + handled,
            handled, handled);
}
