// The handler's stack lies above the interrupted frames.
// expect: main { below { after } }
// holds: below
#include "signal_storm.h"

LEAF(after)

NOINLINE void below(void)
{
    storm(SA_ONSTACK);
    STRETCH();
    after();
}

int main(void)
{
    char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    below();
}
