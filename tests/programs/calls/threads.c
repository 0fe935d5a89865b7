// expect: main worker:8 { step:800000 { leaf:800000 } }
#include "threads.h"

LEAF(leaf)

NOINLINE void step(void)
{
    leaf();
    TOUCH();
}

NOINLINE void *worker(void *argument)
{
    for (int i = 0; i < 100000; i++)
        step();
    return argument;
}

int main(void)
{
    run_threads(8, worker);
}
