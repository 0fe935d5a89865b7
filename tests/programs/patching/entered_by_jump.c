// One function jumps into the middle of another, and one runs off its end into the next.
// expect: main { host intruder falls { next } after }
// optional: host intruder falls next
// holds: main
// not: lto
#include "tiny.h"

LEAF(after)

int host(int), intruder(int), falls(int);
ASM_FUNCTION(host, "inc %edi; .Lmiddle: lea 10(%rdi), %eax; add $1000, %eax; ret");
ASM_FUNCTION(intruder, "add $10000, %edi; jmp .Lmiddle");
ASM_FUNCTION(falls, "add $20000, %edi");
ASM_FUNCTION(next, "lea 30000(%rdi), %eax; ret");

int main(void)
{
    CHECK(host(1) == 1012 && intruder(1) == 11011 && falls(1) == 50001);
    STRETCH();
    after();
}
