// Capture starts and stops while a thread and a suspended fiber are deep in their stacks.
// Prints the least and the most time that the capture can have taken.
#include "clock.h"
#include "contexts.h"
#include "threads.h"

#include <weft.h>

static ucontext_t caller, fiber;
static pthread_barrier_t meeting;

LEAF(leaf)

NOINLINE void fiber_inner(void)
{
    swapcontext(&fiber, &caller);
    leaf();
    swapcontext(&fiber, &caller);
    leaf();
}

NOINLINE void fiber_body(void)
{
    fiber_inner();
    TOUCH();
}

NOINLINE void thread_inner(void)
{
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    TOUCH();
}

NOINLINE void *thread_body(void *unused)
{
    thread_inner();
    return NULL;
}

NOINLINE void starts(void)
{
    weft_start();
    leaf();
}

NOINLINE void stops(void)
{
    weft_stop();
    spin_ms(30);
    leaf();
}

NOINLINE void outer(void)
{
    int64_t start_ns = now_ns();
    starts();
    swapcontext(&caller, &fiber);
    int64_t least_ns = spin_ms(30);
    stops();
    printf("%ld %ld\n", least_ns, now_ns() - start_ns - 30000000);
}

int main(void)
{
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_t thread = start_thread(thread_body, NULL);
    make_context(&fiber, fiber_body, NULL, &caller);
    swapcontext(&caller, &fiber);
    pthread_barrier_wait(&meeting);
    spin_ms(30);
    outer();
    swapcontext(&caller, &fiber);
    pthread_barrier_wait(&meeting);
    join_thread(thread);
}
