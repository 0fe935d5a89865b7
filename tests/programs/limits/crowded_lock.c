// expect: main worker:200 { locked:20000 }
// output: 20000
// only: gcc-O2 static
#include "threads.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t everyone;
static int total;

NOINLINE void locked(void)
{
    pthread_mutex_lock(&lock);
    total++;
    pthread_mutex_unlock(&lock);
}

NOINLINE void *worker(void *argument)
{
    pthread_barrier_wait(&everyone);
    for (int i = 0; i < 100; i++)
        locked();
    return NULL;
}

int main(void)
{
    pthread_barrier_init(&everyone, NULL, 200);
    run_threads(200, worker);
    printf("%d\n", total);
}
