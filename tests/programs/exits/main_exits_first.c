// expect: main worker { after }
// holds: worker
// not: windows
#include "threads.h"

LEAF(after)

NOINLINE void *worker(void *first)
{
    join_thread((pthread_t)first);
    STRETCH();
    after();
    return NULL;
}

int main(void)
{
    start_thread(worker, (void *)pthread_self());
    pthread_exit(NULL);
}
