// Usage: in_step ROUNDS. Bursts of short calls between sleeps. A clock that only ticks while the
// program sleeps charges everything to the sleep, or to the last function before it.
#include "tiny.h"

#include <unistd.h>

#define WORKER(name, steps)                                                                        \
    NOINLINE unsigned long name(unsigned long x)                                                   \
    {                                                                                              \
        for (int i = 0; i < (steps); i++)                                                          \
            x = (x ^ x >> 13) * 0x9e3779b97f4a7c15;                                                \
        return x;                                                                                  \
    }

WORKER(first, 100)
WORKER(second, 60)
WORKER(third, 20)

int main(int argc, char **argv)
{
    unsigned long x = 1;
    for (int round = atoi(argv[1]); round > 0; round--) {
        for (int i = 0; i < 1000; i++)
            x = first(x);
        for (int i = 0; i < 1000; i++)
            x = second(x);
        for (int i = 0; i < 1000; i++)
            x = third(x);
        usleep(500);
    }
    printf("%lx\n", x);
}
