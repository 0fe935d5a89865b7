// A timer unwinds the stack from wherever it lands, hooks included, and always reaches main.
// calls: main step:* handler:*
// flags: -rdynamic
// not: static lto
#include "tiny.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <sys/time.h>

static volatile int samples, cut_short, stepping;
static void *in_main;

NOINLINE void handler(int number)
{
    if (!stepping)
        return;
    void *frames[32];
    int count = backtrace(frames, 32);
    while (count && frames[count - 1] != in_main)
        count--;
    cut_short += !count;
    samples++;
}

LEAF(leaf)

NOINLINE void step(void)
{
    leaf();
    TOUCH();
}

NOINLINE void loop(void)
{
    in_main = __builtin_return_address(0);
    for (stepping = 1; samples < 200;)
        step();
    stepping = 0;
}

int main(void)
{
    backtrace(&in_main, 1); // The first call loads the unwinder, which no handler may do.
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    loop();
    printf("%d backtraces were cut short\n", cut_short);
}
