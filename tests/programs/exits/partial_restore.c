// As in .NET on Windows: the frame pointer holds the old stack on only one of two paths, so this is
// a jump and no switch of fibers.
// expect: main { catcher { leave after } after }
// fibers: other:0
// holds: catcher
// not: lto windows
#include "tiny.h"

static struct context {
    void *stack, *next, *saved[6];
} back;

__attribute__((returns_twice)) int capture(struct context *context);
void restore(struct context *context, int with_registers);
ASM_FUNCTION(capture, "lea 8(%rsp), %rax; mov %rax, (%rdi); mov (%rsp), %rax; mov %rax, 8(%rdi)\n"
                      ".set at, 16\n.irp r, rbx, rbp, r12, r13, r14, r15\n"
                      "mov %\\r, at(%rdi)\n.set at, at + 8\n.endr\n"
                      "xor %eax, %eax; ret");
ASM_FUNCTION(restore, "push %rbp; mov %rsp, %rbp; test %esi, %esi; jz 1f\n"
                      ".set at, 16\n.irp r, rbx, rbp, r12, r13, r14, r15\n"
                      "mov at(%rdi), %\\r\n.set at, at + 8\n.endr\n"
                      "1: mov $1, %eax; mov (%rdi), %rsp; jmp *8(%rdi)");

LEAF(after)

NOINLINE void leave(void)
{
    restore(&back, 1);
    TOUCH();
}

NOINLINE void catcher(void)
{
    if (!capture(&back))
        leave();
    STRETCH();
    after();
}

int main(void)
{
    catcher();
    after();
}
