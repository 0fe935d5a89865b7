// a > b > a > c, which a tree may fold. Prints the time spent in c, and in all.
#include "clock.h"

static int64_t in_c_ns;

NOINLINE void c(void)
{
    in_c_ns = spin_ms(40);
}

void a(int depth);

NOINLINE void b(int depth)
{
    a(depth - 1);
    TOUCH();
}

NOINLINE void a(int depth)
{
    if (depth)
        b(depth);
    else
        c();
    TOUCH();
}

int main(void)
{
    int64_t start_ns = now_ns();
    a(50);
    printf("%ld %ld\n", in_c_ns, now_ns() - start_ns);
    spin_ms(40);
}
