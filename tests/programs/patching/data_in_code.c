// The table holds bytes that look like returns and jumps.
// expect: main { look_up:8 }
// optional: look_up
// output: c3 c3 e9 00 ff e0 c3 90
// not: lto
#include "tiny.h"

int look_up(long index);
ASM_FUNCTION(look_up, "lea 1f(%rip), %rax; jmp 2f\n"
                      "1: .byte 0xc3, 0xc3, 0xe9, 0x00, 0xff, 0xe0, 0xc3, 0x90\n"
                      "2: movzbl (%rax,%rdi), %eax; ret");

int main(void)
{
    for (int i = 0; i < 8; i++)
        printf("%02x%c", look_up(i), i < 7 ? ' ' : '\n');
}
