// A fault is handled on another stack, and the handler jumps out.
// calls: fault:3 handler:3
// expect: main { guarded:3 { after:3 } }
// holds: guarded
#include "tiny.h"

#include <setjmp.h>
#include <signal.h>

static sigjmp_buf back;
static int *volatile nowhere;

LEAF(after)

NOINLINE void handler(int number)
{
    siglongjmp(back, 1);
}

NOINLINE void fault(void)
{
    *nowhere = 1;
    TOUCH();
}

NOINLINE void guarded(int last)
{
    if (!sigsetjmp(back, 1))
        fault();
    if (last)
        STRETCH();
    after();
}

int main(void)
{
    sigaltstack(&(stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    for (int i = 0; i < 3; i++)
        guarded(i == 2);
}
