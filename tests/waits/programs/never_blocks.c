// Calls that could block, and do not.
#include "threads.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

NOINLINE void unblocked(int *ends, sem_t *semaphore)
{
    int word = 1;
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    sem_post(semaphore);
    sem_wait(semaphore);
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
    CHECK(write(ends[1], &word, 1) == 1 && poll(&(struct pollfd){ends[0], POLLIN}, 1, -1) == 1);
    CHECK(read(ends[0], &word, 1) == 1);
}

int main(void)
{
    int ends[2];
    sem_t semaphore;
    CHECK(pipe(ends) == 0);
    sem_init(&semaphore, 0, 0);
    for (int i = 0; i < 2000; i++)
        unblocked(ends, &semaphore);
}
