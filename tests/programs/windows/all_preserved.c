// Scratch registers hold known values across a call, for long enough to meet the slow paths too.
// expect: main { keeps_all:500000 { untouching:500000 { innermost:500000 } } }
#include "tiny.h"

#ifdef _WIN64
#define SCRATCH "eax, ecx, edx, r8d, r9d, r10d, r11d"
#else
#define SCRATCH "eax, ecx, edx"
#endif
#define EACH(action) ".set n, 0x100\n.irp r, " SCRATCH "\n" action "\n.set n, n + 1\n.endr\n"
#define EACH_VECTOR(action) ".irp v, 0, 1, 2, 3, 4, 5\n" action "\n.endr\n"
#define FILLER "lea 0x100(%ecx), %ecx; lea -0x100(%ecx), %ecx\n"
#define SET EACH("mov $n, %\\r") EACH_VECTOR("movd %eax, %xmm\\v")
#define COMPARE                                                                                    \
    EACH("cmp $n, %\\r; jne 1f") EACH_VECTOR("movd %xmm\\v, %ecx; cmp %eax, %ecx; jne 1f")

ASM_DECLARE(int, keeps_all, void);
ASM_FUNCTION(innermost, FILLER "ret");
ASM_FUNCTION(untouching, FILLER "call innermost\n" FILLER "ret");
ASM_FUNCTION(keeps_all, SET "call untouching\n" COMPARE "mov $1, %eax; ret\n1: mov $0, %eax; ret");

int main(void)
{
    for (int i = 0; i < 500000; i++)
        CHECK(keeps_all());
}
