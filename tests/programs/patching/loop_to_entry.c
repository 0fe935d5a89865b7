// A loop back to the first instruction is no call. A jump there after an epilogue is one.
// calls: count_down:2 into_prologue:2 self_tail:11
// optional: into_prologue
// not: lto
#include "tiny.h"

long count_down(long n), into_prologue(long n), self_tail(long n);
ASM_FUNCTION(count_down, "1: sub $1, %rdi; jg 1b; mov $42, %eax; ret");
ASM_FUNCTION(into_prologue, "xor %eax, %eax; 1: add %rdi, %rax; dec %rdi; jg 1b; ret");
ASM_FUNCTION(self_tail,
             "push %rbx; .cfi_adjust_cfa_offset 8; mov %rdi, %rbx; lea -1(%rbx), %rdi\n"
             "test %rbx, %rbx; pop %rbx; .cfi_adjust_cfa_offset -8; jz 1f; jmp self_tail\n"
             "1: mov $7, %eax; ret");

int main(void)
{
    for (int i = 0; i < 2; i++)
        CHECK(count_down(100) == 42 && into_prologue(100) == 5050);
    CHECK(self_tail(10) == 7);
}
