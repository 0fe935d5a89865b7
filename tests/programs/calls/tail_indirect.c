// expect: main { dispatch:5 { left:3 right:2 { left:2 } } }
// holds: main
#include "tiny.h"

LEAF(left)

NOINLINE void right(void)
{
    TOUCH();
    left();
}

void (*volatile table[])(void) = {left, right};

NOINLINE void dispatch(int i)
{
    TOUCH();
    table[i & 1]();
}

int main(void)
{
    for (int i = 0; i < 5; i++)
        dispatch(i);
    STRETCH();
}
