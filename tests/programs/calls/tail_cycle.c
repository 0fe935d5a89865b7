// Ten million tail calls in a row need no stack, so they must need no frames either.
// expect: main { after }
// calls: ping:5000001 pong:5000000
// holds: main
// not: O0
#include "tiny.h"

LEAF(after)

void pong(long n);

NOINLINE void ping(long n)
{
    TOUCH();
    if (n)
        pong(n - 1);
}

NOINLINE void pong(long n)
{
    TOUCH();
    ping(n - 1);
}

int main(void)
{
    ping(10000000);
    STRETCH();
    after();
}
