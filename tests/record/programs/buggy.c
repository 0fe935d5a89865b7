// Usage: buggy [leak|overflow]
#include "threads.h"

LEAF(leaf)

NOINLINE void *worker(void *argument)
{
    leaf();
    return NULL;
}

NOINLINE void misuse(const char *how)
{
    volatile char *block = malloc(8);
    block[strcmp(how, "overflow") ? 7 : 8] = 1;
    if (strcmp(how, "leak"))
        free((char *)block);
}

int main(int argc, char **argv)
{
    run_threads(1, worker);
    for (int i = 0; i < 10; i++)
        misuse(argc > 1 ? argv[1] : "");
    leaf();
}
