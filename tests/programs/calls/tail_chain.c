// expect: main { first:2 { second:2 { third:2 } } after }
// holds: main
#include "tiny.h"

LEAF(third)
LEAF(after)

NOINLINE void second(void)
{
    TOUCH();
    third();
}

NOINLINE void first(void)
{
    TOUCH();
    second();
}

int main(void)
{
    first();
    first();
    STRETCH();
    after();
}
