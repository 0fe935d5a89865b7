// Usage: locks uncontended|contended|turns COUNT [FILE]. `turns` writes its number of waits to
// FILE.
#include "threads.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CONTENDERS = 8 };

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
_Atomic int turn;
static long count;

INLINE void work(int steps)
{
    unsigned long x = 1;
    while (steps--) {
        x = x * 0x9e3779b97f4a7c15 + 1;
        __asm__ volatile("" : "+r"(x));
    }
}

static void *uncontended(void *unused)
{
    for (long i = count; i > 0; i--) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

// About a microsecond inside the lock, and as much outside.
static void *contended(void *unused)
{
    for (long i = count / CONTENDERS; i > 0; i--) {
        pthread_mutex_lock(&lock);
        work(700);
        pthread_mutex_unlock(&lock);
        work(700);
    }
    return NULL;
}

static _Atomic long waits;

// Two threads on one core wake each other in turn. A wait that returns 0 has really blocked.
static void *taking_turns(void *side)
{
    int mine = (intptr_t)side;
    // So that a thread that is woken does not take the core before the other has blocked.
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    for (long i = count / 2; i > 0; i--) {
        while (turn != mine)
            waits += syscall(SYS_futex, &turn, FUTEX_WAIT_PRIVATE, !mine, NULL) == 0;
        turn = !mine;
        syscall(SYS_futex, &turn, FUTEX_WAKE_PRIVATE, 1);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    count = atol(argv[2]);
    if (!strcmp(argv[1], "uncontended"))
        run_threads(1, uncontended);
    if (!strcmp(argv[1], "contended"))
        run_threads(CONTENDERS, contended);
    if (!strcmp(argv[1], "turns")) {
        run_threads(2, taking_turns);
        FILE *out = fopen(argv[3], "w");
        fprintf(out, "%ld\n", waits);
    }
}
