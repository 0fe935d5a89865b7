// Usage: wide_tree THREADS. Each thread walks a tree of 100,000 call paths until stdin ends.
// Prints "ready" once all have seen every path. At the end it prints the calls of `walk`, the most
// CPU time that one took since then, how often a thread gave up its core, and how many calls took
// over 100 us.
#include "blocks.h"
#include "threads.h"

#include <time.h>

enum { WAYS = 10, LEAVES = 100000 };

typedef void function(unsigned way);

#define FUNCTION(name, below)                                                                      \
    NOINLINE void name(unsigned way)                                                               \
    {                                                                                              \
        below[way % WAYS](way / WAYS);                                                             \
        TOUCH();                                                                                   \
    }
#define TEN(action, level, below)                                                                  \
    action(level##0, below) action(level##1, below) action(level##2, below)                        \
        action(level##3, below) action(level##4, below) action(level##5, below)                    \
            action(level##6, below) action(level##7, below) action(level##8, below)                \
                action(level##9, below)
#define LISTED(name, below) name,
#define LAST(name, below)                                                                          \
    NOINLINE void name(unsigned way)                                                               \
    {                                                                                              \
        TOUCH();                                                                                   \
    }
#define LEVEL(action, level, below)                                                                \
    TEN(action, level, below) static function *const level[] = {TEN(LISTED, level, below)};

// clang-format off
LEVEL(LAST, e, none) LEVEL(FUNCTION, d, e) LEVEL(FUNCTION, c, d) LEVEL(FUNCTION, b, c)
LEVEL(FUNCTION, a, b) FUNCTION(walk, a)

static _Atomic long walks, longest_ns, blocks, slow_walks, stopping;
// clang-format on
static pthread_barrier_t warm;

INLINE long cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void *worker(void *unused)
{
    long count = 0;
    while (count < LEAVES)
        walk(count++);
    pthread_barrier_wait(&warm);
    long blocked_before = times_blocked();
    for (long before = cpu_ns(), after; !stopping; before = after) {
        walk(count++ % LEAVES);
        after = cpu_ns();
        if (after - before > longest_ns)
            longest_ns = after - before;
        if (after - before > 100000)
            slow_walks++;
    }
    blocks += times_blocked() - blocked_before;
    walks += count;
    return NULL;
}

int main(int argc, char **argv)
{
    int count = atoi(argv[1]);
    pthread_t threads[64];
    pthread_barrier_init(&warm, NULL, count + 1);
    for (int i = 0; i < count; i++)
        threads[i] = start_thread(worker, NULL);
    pthread_barrier_wait(&warm);
    puts("ready");
    fflush(stdout);
    getchar();
    stopping = 1;
    for (int i = 0; i < count; i++)
        join_thread(threads[i]);
    printf("%ld %ld %ld %ld\n", walks, longest_ns, blocks, slow_walks);
}
