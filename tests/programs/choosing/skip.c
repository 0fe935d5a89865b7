// expect: main { leaf:2 }
// record: --skip hidden_*
// absent: hidden_one hidden_two
// holds: main
#include "tiny.h"

LEAF(leaf)

NOINLINE void hidden_two(void)
{
    STRETCH();
    leaf();
}

NOINLINE void hidden_one(void)
{
    leaf();
    hidden_two();
}

int main(void)
{
    hidden_one();
}
