// A stack switch that Windows knows nothing of: push, swap the stack pointer, pop, return.
// expect: main { resume:1000 } body { step:1000 }
// fibers: body
// holds: main step
#include "tiny.h"

#ifdef _WIN64
enum { SAVED_WORDS = 8 };
#define PUSH ".irp r, rbp, rbx, rsi, rdi, r12, r13, r14, r15; push %\\r; .endr\n"
#define SWAP "mov %rsp, (%rcx); mov %rdx, %rsp\n"
#define POP ".irp r, r15, r14, r13, r12, rdi, rsi, rbx, rbp; pop %\\r; .endr\n"
#else
enum { SAVED_WORDS = 4 };
#define PUSH "push %ebp; push %ebx; push %esi; push %edi\n"
#define SWAP "mov %esp, (%ecx); mov %edx, %esp\n"
#define POP "pop %edi; pop %esi; pop %ebx; pop %ebp\n"
#endif

ASM_DECLARE(void, switch_stack, void **save, void *load);
ASM_FUNCTION(switch_stack, PUSH SWAP POP "ret");

static void *caller, *fiber, *stack[8192] __attribute__((aligned(16)));

NOINLINE void step(int i)
{
    switch_stack(&fiber, caller);
    if (i == 5)
        STRETCH();
}

NOINLINE void body(void)
{
    for (int i = 0;; i++)
        step(i);
}

NOINLINE void resume(void)
{
    switch_stack(&caller, fiber);
}

int main(void)
{
    stack[8180] = (void *)body;
    fiber = &stack[8180 - SAVED_WORDS];
    for (int i = 0; i < 1000; i++)
        resume();
    STRETCH();
}
