// expect: main worker:3000 { leaf:3000 }
// only: gcc-O2 static
#include "threads.h"

LEAF(leaf)

NOINLINE void *worker(void *argument)
{
    leaf();
    return NULL;
}

int main(void)
{
    for (int i = 0; i < 300; i++)
        run_threads(10, worker);
}
