// Two threads take two locks in opposite orders.
#include "asleep.h"

pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER, ledger = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both;

NOINLINE void take_both(pthread_mutex_t *first, pthread_mutex_t *second)
{
    pthread_mutex_lock(first);
    pthread_barrier_wait(&both);
    pthread_mutex_lock(second);
    abort();
}

NOINLINE void *deposit(void *unused)
{
    pthread_setname_np(pthread_self(), "teller");
    take_both(&accounts, &ledger);
    return NULL;
}

NOINLINE void *audit(void *unused)
{
    pthread_setname_np(pthread_self(), "auditor");
    take_both(&ledger, &accounts);
    return NULL;
}

int main(void)
{
    pthread_barrier_init(&both, NULL, 2);
    pthread_t thread = start_thread(deposit, NULL);
    start_thread(audit, NULL);
    await_sleepers(&accounts, 1);
    await_sleepers(&ledger, 1);
    puts("ready");
    fflush(stdout);
    join_thread(thread);
}
