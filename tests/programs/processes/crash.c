// expect: main { leaf:12345 outer { fault } }
// status: 139
// holds: outer
// not: windows
#include "tiny.h"

static int *volatile nowhere;

LEAF(leaf)

NOINLINE void fault(void)
{
    *nowhere = 1;
}

NOINLINE void outer(void)
{
    STRETCH();
    fault();
}

int main(void)
{
    for (int i = 0; i < 12345; i++)
        leaf();
    outer();
}
