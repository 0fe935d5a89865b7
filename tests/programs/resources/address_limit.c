// After it has limited its own address space, the program can still start threads and fibers.
// expect: main worker:4 { leaf:4 }
#include "threads.h"

#include <sys/resource.h>

LEAF(leaf)

NOINLINE void *worker(void *argument)
{
    leaf();
    return NULL;
}

int main(void)
{
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){4ul << 30, 4ul << 30}) == 0);
    run_threads(4, worker);
}
