// A loop to the first instruction, a jump into another function, and a table among instructions.
// expect: main { count_down:2 host intruder look_up:4 after }
// optional: host intruder look_up
// holds: main
// output: c3 e9 00 c2
#include "tiny.h"

LEAF(after)

ASM_DECLARE(int, count_down, int);
ASM_DECLARE(int, host, int);
ASM_DECLARE(int, intruder, int);
ASM_DECLARE(int, look_up, intptr_t);
ASM_FUNCTION(count_down, "1: sub $1, %ecx; jg 1b; mov $42, %eax; ret");
ASM_FUNCTION(host, "add $1, %ecx; 7: lea 10(%ecx), %eax; add $1000, %eax; ret");
ASM_FUNCTION(intruder, "add $10000, %ecx; jmp 7b");
#ifdef _WIN64
#define LOAD "lea 1f(%rip), %rax; movzbl (%rax,%rcx), %eax\n"
#else
#define LOAD "movzbl 1f(%ecx), %eax\n"
#endif
ASM_FUNCTION(look_up, LOAD "jmp 2f; 1: .byte 0xc3, 0xe9, 0x00, 0xc2; 2: ret");

int main(void)
{
    for (int i = 0; i < 2; i++)
        CHECK(count_down(100) == 42);
    CHECK(host(1) == 1012 && intruder(1) == 11011);
    for (int i = 0; i < 4; i++)
        printf("%02x%c", look_up(i), i < 3 ? ' ' : '\n');
    STRETCH();
    after();
}
