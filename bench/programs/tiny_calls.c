// Usage: tiny_calls THOUSANDS THREADS DEPTH. Each thread makes its share of the calls: at depth 1
// to a leaf, and at depth 2 to a function that calls the leaf, and so needs a frame.
#include "threads.h"

static long rounds;
static int depth;

NOINLINE long leaf(long x)
{
    return x * 7 + 1000;
}

NOINLINE long caller(long x)
{
    return leaf(x) + 1000;
}

static void *loop(void *unused)
{
    long x = 0;
    if (depth == 1)
        for (long i = rounds; i > 0; i--)
            x = leaf(x);
    else
        for (long i = rounds; i > 0; i--)
            x = caller(x);
    return (void *)x;
}

int main(int argc, char **argv)
{
    int threads = atoi(argv[2]);
    depth = atoi(argv[3]);
    rounds = atol(argv[1]) * 1000 / threads / depth;
    run_threads(threads, loop);
}
