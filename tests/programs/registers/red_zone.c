// A leaf keeps its locals below the stack pointer, across a jump table and a system call.
// expect: main { scratch:1000 }
#include "tiny.h"

#include <sys/syscall.h>

NOINLINE long scratch(int choice)
{
    volatile long below[12];
    static int word;
    for (int i = 0; i < 12; i++)
        below[i] = i * choice;
    long number = SYS_futex;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(&word), "S"(1), "d"(1)
                     : "rcx", "r11", "memory");
    switch (choice % 6) {
    case 0:
        below[0] += 5;
        break;
    case 1:
        below[3] *= 7;
        break;
    case 2:
        below[5] ^= 9;
        break;
    case 3:
        below[7] -= 2;
        break;
    case 4:
        below[11] <<= 1;
        break;
    }
    for (int i = 0; i < 12; i++)
        number = number * 3 + below[i];
    return number;
}

int main(void)
{
    long sum = 0;
    for (int i = 0; i < 1000; i++)
        sum += scratch(i);
    printf("%ld\n", sum);
}
