// Every register holds a known value across a call, for long enough to meet the slow paths too.
// expect: main { keeps_all:500000 { untouching:500000 { innermost:500000 } } }
// not: lto
#include "tiny.h"

#define EACH(action)                                                                               \
    ".set n, 0x100\n.irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n" action                    \
    "\n.set n, n + 1\n.endr\n"
#define EACH_VECTOR(action)                                                                        \
    ".irp v, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n" action "\n.endr\n"

ASM_FUNCTION(innermost, "nopl 0x100(%rax,%rax); nopl 0x100(%rax,%rax); ret");
ASM_FUNCTION(untouching, "nopl 0x100(%rax,%rax); call innermost; nopl 0x100(%rax,%rax); ret");

int keeps_all(void);
ASM_FUNCTION(keeps_all,
             EACH("mov $n, %\\r") EACH_VECTOR("movq %rax, %xmm\\v") "call untouching\n" EACH(
                 "cmp $n, %\\r; jne 1f")
                 EACH_VECTOR("movq %xmm\\v, %rcx; cmp %rax, %rcx; jne 1f") "mov $1, %eax; ret\n1: "
                                                                           "mov $0, %eax; ret");

int main(void)
{
    for (int i = 0; i < 500000; i++)
        CHECK(keeps_all());
}
