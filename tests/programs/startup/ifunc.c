// The resolver runs while the program is being relocated, before libc or TLS is ready.
// expect: resolve:* main { chosen:2 }
// not: lto windows
#include "tiny.h"

LEAF(chosen)

NOINLINE void (*resolve(void))(void)
{
    TOUCH();
    return chosen;
}

void dispatched(void) __attribute__((ifunc("resolve")));

int main(void)
{
    dispatched();
    dispatched();
}
