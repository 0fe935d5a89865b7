// 200 threads wait for one lock. Prints the least and the most that their waits can add up to.
#include "asleep.h"

enum { THREADS = 200 };

pthread_mutex_t crowded = PTHREAD_MUTEX_INITIALIZER;
static int64_t most_ns;

NOINLINE void *contender(void *unused)
{
    int64_t start_ns = now_ns();
    pthread_mutex_lock(&crowded);
    most_ns += now_ns() - start_ns;
    pthread_mutex_unlock(&crowded);
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    pthread_mutex_lock(&crowded);
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(contender, NULL);
    await_sleepers(&crowded, THREADS);
    int64_t held_ns = spin_ms(200);
    pthread_mutex_unlock(&crowded);
    for (int i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    printf("%ld %ld\n", THREADS * held_ns, most_ns);
}
