// expect: begin { outer:3 { leaf:3 } }
// flags: -nostdlib -static -fno-stack-protector -Wl,-e,enter
// output: hello
// status: 5
// holds: begin
// not: lto static
#include "tiny.h"

#include <sys/syscall.h>

LEAF(leaf)

NOINLINE void outer(void)
{
    leaf();
    TOUCH();
}

NOINLINE void begin(void)
{
    for (int i = 0; i < 3; i++)
        outer();
    STRETCH();
    long number = SYS_write;
    __asm__ volatile("syscall" : "+a"(number) : "D"(1), "S"("hello\n"), "d"(6) : "rcx", "r11");
    __asm__ volatile("syscall" : : "a"(SYS_exit), "D"(5));
}

ASM_FUNCTION(enter, "xor %ebp, %ebp; and $-16, %rsp; call begin; hlt");
