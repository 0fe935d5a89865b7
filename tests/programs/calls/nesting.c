// expect: main { outer:3 { inner:12 { leaf:12 } leaf:3 } inner { leaf } slow }
// holds: slow main
// fibers: other:0
#include "tiny.h"

LEAF(leaf)

NOINLINE void inner(void)
{
    leaf();
    TOUCH();
}

NOINLINE void outer(void)
{
    for (int i = 0; i < 4; i++)
        inner();
    leaf();
    TOUCH();
}

NOINLINE void slow(void)
{
    STRETCH();
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        outer();
    inner();
    slow();
    STRETCH();
}
