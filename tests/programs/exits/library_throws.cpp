// One throw starts inside libstdc++, and one passes through libc.
// expect: main { too_much sorts { compare } after }
// holds: main
// not: win32
#include "tiny.h"

#include <new>

LEAF(after)

NOINLINE void too_much()
{
    void *volatile block = operator new(SIZE_MAX / 4);
    operator delete(block);
}

NOINLINE int compare(const void *, const void *)
{
    throw 1;
}

NOINLINE void sorts()
{
    int numbers[] = {2, 1};
    qsort(numbers, 2, sizeof *numbers, compare);
}

int main()
{
    try {
        too_much();
    } catch (const std::bad_alloc &) {
        puts("no memory");
    }
    try {
        sorts();
    } catch (int) {
        STRETCH();
    }
    after();
}
