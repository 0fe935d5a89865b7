// expect: main { signals:2 { handler:2 { leaf:2 } after:2 } }
// holds: handler
#include "tiny.h"

#include <signal.h>

LEAF(leaf)
LEAF(after)

NOINLINE void handler(int number)
{
    STRETCH();
    leaf();
}

NOINLINE void signals(void)
{
    raise(SIGUSR1);
    after();
}

int main(void)
{
    signal(SIGUSR1, handler);
    signals();
    signals();
}
