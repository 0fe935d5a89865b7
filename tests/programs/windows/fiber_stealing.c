// Four threads take turns at sixteen fibers, all at once.
// expect: main carrier:4 body:16 { step:32000 { leaf:32000 } }
// fibers: body:16
#include "windows_tiny.h"

enum { FIBERS = 16, STEPS = 2000, THREADS = 4 };

static struct job {
    void *fiber, *volatile caller;
    volatile LONG taken, done;
} jobs[FIBERS];
static volatile LONG finished;

LEAF(leaf)

NOINLINE void step(struct job *job)
{
    SwitchToFiber(job->caller);
    leaf();
}

NOINLINE void WINAPI body(void *argument)
{
    struct job *job = argument;
    for (int i = 0; i < STEPS; i++)
        step(job);
    job->done = 1;
    InterlockedIncrement(&finished);
    SwitchToFiber(job->caller);
}

NOINLINE DWORD WINAPI carrier(void *unused)
{
    void *self = ConvertThreadToFiber(NULL);
    for (unsigned turn = 0; finished < FIBERS; turn++) {
        struct job *job = &jobs[turn % FIBERS];
        if (InterlockedExchange(&job->taken, 1))
            continue;
        job->caller = self;
        if (!job->done)
            SwitchToFiber(job->fiber);
        InterlockedExchange(&job->taken, 0);
    }
    return 0;
}

int main(void)
{
    HANDLE threads[THREADS];
    for (int i = 0; i < FIBERS; i++)
        jobs[i].fiber = CreateFiber(0, body, &jobs[i]);
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(carrier, NULL);
    for (int i = 0; i < THREADS; i++)
        join_thread(threads[i]);
}
