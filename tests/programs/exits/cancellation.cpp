// Threads are cancelled inside system calls, and their destructors still run.
// expect: main worker:3 { blocks:3 cleanup:3 }
// not: windows
#include "threads.h"

#include <semaphore.h>
#include <unistd.h>

static sem_t ready, never;
static int ends[2], cleaned;

NOINLINE void cleanup()
{
    cleaned++;
}

struct Guard {
    ~Guard()
    {
        cleanup();
    }
};

NOINLINE void blocks(intptr_t how)
{
    char byte;
    sem_post(&ready);
    if (how == 0)
        CHECK(read(ends[0], &byte, 1) == 2);
    if (how == 1)
        sem_wait(&never);
    sleep(1000);
}

NOINLINE void *worker(void *how)
{
    Guard guard;
    blocks((intptr_t)how);
    return nullptr;
}

int main()
{
    CHECK(pipe(ends) == 0);
    sem_init(&ready, 0, 0);
    sem_init(&never, 0, 0);
    for (intptr_t how = 0; how < 3; how++) {
        pthread_t thread = start_thread(worker, (void *)how);
        sem_wait(&ready);
        usleep(5000);
        pthread_cancel(thread);
        CHECK(join_thread(thread) == PTHREAD_CANCELED);
    }
    CHECK(cleaned == 3);
}
