// Three locks live at one address in turn, and each is waited for once. An idle thread waits
// longer.
#include "asleep.h"

#include <weft.h>

pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t pool_has_work = PTHREAD_COND_INITIALIZER;

NOINLINE void *idle_worker(void *unused)
{
    pthread_mutex_lock(&pool_lock);
    pthread_cond_wait(&pool_has_work, &pool_lock);
    abort();
}

NOINLINE void *contender(void *lock)
{
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    return NULL;
}

NOINLINE void contend(pthread_mutex_t *lock, const char *name)
{
    pthread_mutex_init(lock, NULL);
    if (name)
        weft_name(lock, name);
    pthread_mutex_lock(lock);
    pthread_t thread = start_thread(contender, lock);
    await_sleepers(lock, 1);
    usleep(20000);
    pthread_mutex_unlock(lock);
    join_thread(thread);
}

int main(void)
{
    start_thread(idle_worker, NULL);
    pthread_mutex_t *lock = malloc(sizeof *lock);
    contend(lock, "first life");
    pthread_mutex_destroy(lock);
    contend(lock, NULL);
    contend(lock, NULL);
}
