// expect: main worker { after }
// calls: descend:200001 bottom
// holds: bottom
#include "threads.h"

LEAF(after)

NOINLINE void bottom(void)
{
    STRETCH();
}

NOINLINE void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        bottom();
    TOUCH();
}

NOINLINE void *worker(void *argument)
{
    descend(200000);
    after();
    return NULL;
}

int main(void)
{
    pthread_attr_t roomy;
    pthread_attr_init(&roomy);
    pthread_attr_setstacksize(&roomy, 64 << 20);
    pthread_t thread;
    CHECK(pthread_create(&thread, &roomy, worker, NULL) == 0);
    join_thread(thread);
}
