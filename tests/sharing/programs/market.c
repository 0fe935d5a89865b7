// A little of everything that a recording can hold, with call counts that the arguments fix.
// Usage: market [ORDERS [ending]]. Building with -DREBUILT moves, adds and removes functions.
#include "weft.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#define OPAQUE __attribute__((noipa))

static volatile int sink;
static int orders;
pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t *heap_lock;
static ucontext_t scheduler, fiber;

#ifdef REBUILT
OPAQUE void audit(void)
{
    sink++;
}
#else
OPAQUE void retired(void)
{
    sink++;
}
#endif

OPAQUE void price(void)
{
    for (int i = 0; i < 200; i++)
        sink++;
}

OPAQUE void rare(void)
{
    sink++;
}

OPAQUE void sell(int depth);

OPAQUE void buy(int depth)
{
    if (depth)
        sell(depth - 1);
    price();
    sink++;
}

OPAQUE void sell(int depth)
{
    buy(depth);
    sink++;
}

OPAQUE void countdown(int depth)
{
    if (depth)
        countdown(depth - 1);
    sink++;
}

OPAQUE void *clerk(void *lock)
{
    pthread_setname_np(pthread_self(), "clerk");
    weft_task_begin("settle");
    pthread_mutex_lock(lock);
    usleep(3000);
    pthread_mutex_unlock(lock);
    weft_task_end();
    return NULL;
}

// The lock is released only once the clerk has gone to sleep on it, which makes its word 2.
OPAQUE void contend(pthread_mutex_t *lock)
{
    pthread_t thread;
    pthread_mutex_lock(lock);
    pthread_create(&thread, NULL, clerk, lock);
    while (*(volatile int *)lock != 2)
        for (int i = 0; i < 100; i++)
            sink++;
    usleep(30000);
    pthread_mutex_unlock(lock);
    pthread_join(thread, NULL);
    sink++;
}

OPAQUE void courier(void)
{
    usleep(2000);
    swapcontext(&fiber, &scheduler);
    usleep(2000);
    sink++;
}

OPAQUE void deliver(void)
{
    static char stack[1 << 16];
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &scheduler;
    makecontext(&fiber, courier, 0);
    swapcontext(&scheduler, &fiber);
    swapcontext(&scheduler, &fiber);
    sink++;
}

OPAQUE void trade(void)
{
    for (int i = 0; i < orders; i++)
        price();
    sink++;
}

int main(int argc, char **argv)
{
    orders = argc > 1 ? atoi(argv[1]) : 1000;
    heap_lock = calloc(1, sizeof *heap_lock);
    trade();
    buy(3);
    countdown(5);
    contend(&ledger_lock);
    contend(heap_lock);
    deliver();
    for (int i = 0; i < orders / 500; i++)
        rare();
#ifdef REBUILT
    audit();
#else
    retired();
#endif
    weft_snapshot();
    for (int i = 0; i < 3; i++) {
        weft_frame("day");
        trade();
    }
    if (argc > 2)
        raise(SIGKILL);
    return 0;
}
