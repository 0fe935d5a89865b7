// The faulting instruction is the function's first, so it runs from a trampoline.
// calls: load:2 handler:2
// expect: main { guarded:2 { caught:2 } }
// flags: -fnon-call-exceptions
// only: gcc
#include "tiny.h"

#include <signal.h>

LEAF(caught)

NOINLINE void handler(int)
{
    throw 1;
}

NOINLINE int load(int *from)
{
    return *from + touched;
}

NOINLINE void guarded()
{
    try {
        load(nullptr);
    } catch (int) {
        caught();
    }
}

int main()
{
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_NODEFER;
    sigaction(SIGSEGV, &action, nullptr);
    guarded();
    guarded();
}
