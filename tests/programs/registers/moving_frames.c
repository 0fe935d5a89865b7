// These load the stack pointer from a register, and none of them is a stack switch.
// expect: main { variable:3 { leaf:6 } grown:3 { leaf:3 } aligned:3 { leaf:3 } }
// fibers: other:0
#include "tiny.h"

enum { STACK_ALIGNMENT = sizeof(void *) == 8 ? 16 : 4 };

NOINLINE void leaf(volatile char *bytes, uintptr_t alignment)
{
    CHECK((uintptr_t)bytes % alignment == 0);
    CHECK((uintptr_t)__builtin_frame_address(0) % STACK_ALIGNMENT == 0);
    *bytes = 1;
}

NOINLINE void variable(int size)
{
    for (int i = 0; i < 2; i++) {
        char bytes[size + i + touched];
        leaf(bytes, 1);
    }
}

NOINLINE void grown(int size)
{
    leaf(__builtin_alloca(size), STACK_ALIGNMENT);
    TOUCH();
}

NOINLINE void aligned(void)
{
    _Alignas(256) char bytes[256];
    leaf(bytes, 256);
    TOUCH();
}

int main(void)
{
    for (int size = 100; size <= 1000000; size *= 100) {
        variable(size);
        grown(size);
        aligned();
    }
}
