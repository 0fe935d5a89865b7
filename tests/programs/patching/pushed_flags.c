// Popping the flags is no stack switch.
// expect: main { reads_flags after }
// fibers: other:0
#include "tiny.h"

LEAF(after)

NOINLINE void reads_flags(void)
{
#ifdef __x86_64__
    __asm__ volatile(
        "test %%esp, %%esp; lea -128(%%rsp), %%rsp; pushf; popf; lea 128(%%rsp), %%rsp" ::
            : "cc");
#else
    __asm__ volatile("test %%esp, %%esp; pushf; popf" ::: "cc");
#endif
}

int main(void)
{
    reads_flags();
    after();
}
