// expect: main { outer:2 { leaf:2 } }
// flags: -fcf-protection=full
#include "tiny.h"

LEAF(leaf)

NOINLINE void outer(void)
{
    leaf();
}

void (*volatile indirect)(void) = outer;

int main(void)
{
    outer();
    indirect();
}
