// The switch saves into a structure and ends in a jump, with the return address popped first.
// expect: main { resume:5 { leaf:5 } } body { step:5 { leaf:5 } }
// fibers: body
// holds: resume
// not: lto
#include "tiny.h"

struct context {
    void *stack, *next, *saved[6];
};

void swap(struct context *from, struct context *to);
ASM_FUNCTION(swap, "pop %rax; mov %rsp, (%rdi); mov %rax, 8(%rdi)\n"
                   ".set at, 16\n.irp r, rbx, rbp, r12, r13, r14, r15\n"
                   "mov %\\r, at(%rdi); mov at(%rsi), %\\r\n.set at, at + 8\n.endr\n"
                   "mov (%rsi), %rsp; jmp *8(%rsi)");

static struct context caller, fiber;

LEAF(leaf)

NOINLINE void step(void)
{
    leaf();
    swap(&fiber, &caller);
    TOUCH();
}

NOINLINE void body(void)
{
    for (;;)
        step();
}

NOINLINE void resume(int last)
{
    swap(&caller, &fiber);
    if (last)
        STRETCH();
    leaf();
}

int main(void)
{
    fiber = (struct context){(char *)calloc(1, 1 << 16) + (1 << 16) - 8, (void *)body};
    for (int i = 0; i < 5; i++)
        resume(i == 4);
}
