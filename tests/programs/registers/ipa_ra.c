// gcc sees which scratch registers a callee leaves alone, and keeps values in them across calls.
// expect: main { juggle { step:300000 } }
#include "tiny.h"

static __attribute__((noinline)) unsigned long step(unsigned long x)
{
    TOUCH();
    return x * 3 + 1;
}

NOINLINE unsigned long juggle(unsigned long a, unsigned long b, unsigned long c, unsigned long d)
{
    unsigned long e = a ^ b, f = b ^ c, g = c ^ d, h = a + d, j = b + d, k = a + c, l = a * d;
    for (int i = 0; i < 300000; i++) {
        a = step(a);
        b += a, c ^= b, d += c, e ^= d, f += e, g ^= f, h += g, j ^= h, k += j, l ^= k;
    }
    return a + b + c + d + e + f + g + h + j + k + l;
}

int main(int argc, char **argv)
{
    printf("%lx\n", juggle(argc, argc + 1, argc + 2, argc + 3));
}
