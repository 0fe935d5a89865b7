// Functions of one to four bytes, packed with no padding.
// expect: main { nothing:3 zero:3 same:3 }
// optional: nothing zero same
// flags: -falign-functions=1
#include "tiny.h"

NOINLINE void nothing(void)
{
    __asm__ volatile("");
}

NOINLINE int zero(void)
{
    int x;
    __asm__ volatile("xor %0, %0" : "=r"(x));
    return x;
}

NOINLINE int same(int x)
{
    __asm__ volatile("" : "+r"(x));
    return x;
}

int main(void)
{
    for (int i = 0; i < 3; i++) {
        nothing();
        CHECK(zero() == 0 && same(i) == i);
    }
}
