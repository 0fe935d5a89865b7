// A signal that was held back must not be let in again while its own handler runs.
// calls: main on_signal:*
// output: 0 handlers ran unmasked
// not: windows
#include "tiny.h"

#include <signal.h>
#include <sys/time.h>
#include <weft.h>

static volatile int handled, unmasked;

NOINLINE void on_signal(int number)
{
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    unmasked += !sigismember(&mask, number);
    handled++;
}

int main(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    while (handled < 100)
        weft_wake((const void *)&handled); // Enters the runtime.
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    printf("%d handlers ran unmasked\n", unmasked);
}
