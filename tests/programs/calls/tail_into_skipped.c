// expect: main { jumper { leaf } after }
// record: --skip hidden
// absent: hidden
// holds: main
// not: lto
#include "tiny.h"

LEAF(leaf)
LEAF(after)

NOINLINE void hidden(void)
{
    leaf();
    TOUCH();
}

void jumper(void);
ASM_FUNCTION(jumper, "mov $1, %eax; mov $2, %ecx; jmp hidden");

int main(void)
{
    jumper();
    STRETCH();
    after();
}
