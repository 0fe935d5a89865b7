// Three calls of `chosen`, among other work. Prints the least and the most time that they took.
#include "clock.h"

LEAF(leaf)

NOINLINE void elsewhere(void)
{
    spin_ms(10);
    for (int i = 0; i < 100; i++)
        leaf();
}

NOINLINE int64_t chosen(int depth)
{
    leaf();
    int64_t inside_ns = depth ? chosen(depth - 1) : spin_ms(10);
    leaf();
    return inside_ns;
}

int main(void)
{
    int64_t least_ns = 0, most_ns = 0;
    for (int i = 0; i < 3; i++) {
        elsewhere();
        int64_t start_ns = now_ns();
        least_ns += chosen(1);
        most_ns += now_ns() - start_ns;
    }
    elsewhere();
    printf("%ld %ld\n", least_ns, most_ns);
}
