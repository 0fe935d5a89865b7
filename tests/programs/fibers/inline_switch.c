// The switch is inline assembly, in the middle of ordinary functions.
// expect: main { leaf:4 } body { step:4 { leaf:4 } }
// fibers: body
// flags: -mno-red-zone
// holds: main
// not: win32
#include "tiny.h"

INLINE void swap(void **save, void *load)
{
    __asm__ volatile("push %%rbp; lea 1f(%%rip), %%rax; push %%rax\n"
                     "mov %%rsp, (%%rdi); mov %%rsi, %%rsp; pop %%rax; jmp *%%rax\n"
                     "1: pop %%rbp"
                     : "+D"(save), "+S"(load)
                     :
                     : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
                       "r15", "memory", "cc");
}

static void *caller, *fiber, *stack[8192] __attribute__((aligned(16)));

LEAF(leaf)

NOINLINE void step(void)
{
    leaf();
    swap(&fiber, caller);
}

NOINLINE void body(void)
{
    for (;;)
        step();
}

int main(void)
{
    stack[8190] = (void *)body;
    fiber = &stack[8190];
    for (int i = 0; i < 4; i++) {
        swap(&caller, fiber);
        leaf();
    }
    STRETCH();
}
