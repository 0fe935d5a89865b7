// expect: main { outer { inner { farewell } } }
// holds: inner
// status: 7
#include "tiny.h"

LEAF(farewell)

NOINLINE void inner(void)
{
    STRETCH();
    exit(7);
}

NOINLINE void outer(void)
{
    TOUCH();
    inner();
}

int main(void)
{
    atexit(farewell);
    outer();
}
