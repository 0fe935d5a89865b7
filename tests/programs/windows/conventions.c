// Arguments in registers and on the stack, callees that pop them, and results on the x87 stack.
// expect: main { by_cdecl:100000 by_stdcall:100000 { by_fastcall:100000 } by_thiscall:100000
// expect: by_registers:100000 wide:100000 on_x87:100000 by_value:100000 }
// not: win64
#include "tiny.h"

struct triple {
    int a, b, c;
};

NOINLINE int __cdecl by_cdecl(int a, int b)
{
    return a * 3 + b + touched;
}

NOINLINE int __fastcall by_fastcall(int a, int b, int c, int d)
{
    return a - b * 5 + (c ^ d) + touched;
}

NOINLINE int __stdcall by_stdcall(int a, int b)
{
    return by_fastcall(b, a, 7, a + touched);
}

NOINLINE int __thiscall by_thiscall(struct triple *self, int a)
{
    return self->b + a + touched;
}

// Delphi's register convention uses the same three.
NOINLINE __attribute__((regparm(3), stdcall)) int by_registers(int a, int b, int c, int d)
{
    return a + 2 * b + 3 * c + 4 * d + touched;
}

NOINLINE uint64_t wide(uint64_t x)
{
    return x * 0x100000001B3 + touched;
}

NOINLINE double on_x87(double x)
{
    return x / 3 + touched;
}

NOINLINE struct triple __stdcall by_value(struct triple x)
{
    return (struct triple){x.c, x.a + touched, x.b + 1};
}

int main(void)
{
    struct triple triple = {1, 2, 3};
    uint64_t sum = 0;
    double real = 0;
    for (int i = 0; i < 100000; i++) {
        sum = wide(sum + by_cdecl(i, 2) + by_stdcall(i, 3) + by_thiscall(&triple, i));
        sum += by_registers(i, 5, 6, triple.a);
        real = on_x87(real + i);
        triple = by_value(triple);
    }
    printf("%llx %a\n", (unsigned long long)sum, real);
}
