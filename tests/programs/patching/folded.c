// The linker makes the two functions one. Whichever name it gets, the calls are counted once.
// expect: main { caller:3 { leaf:6 } }
// flags: -ffunction-sections -fuse-ld=lld -Wl,--icf=all
// only: gcc-O2 clang-O2 clang-Os
// not: windows
#include "tiny.h"

LEAF(leaf)

static NOINLINE void twin_a(void)
{
    leaf();
    TOUCH();
}

static NOINLINE void twin_b(void)
{
    leaf();
    TOUCH();
}

void (*volatile twins[])(void) = {twin_a, twin_b};

NOINLINE void caller(void)
{
    twins[0]();
    twins[1]();
    TOUCH();
}

int main(void)
{
    CHECK(twins[0] == twins[1]);
    for (int i = 0; i < 3; i++)
        caller();
}
