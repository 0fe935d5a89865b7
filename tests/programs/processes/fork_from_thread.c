// expect: main busy { leaf:* } forker { in_child:10 }
#include "children.h"
#include "threads.h"

static _Atomic int done;

LEAF(leaf)
LEAF(in_child)

NOINLINE void *busy(void *argument)
{
    long calls = 0;
    do
        leaf();
    while (calls++, !done);
    COUNTED("leaf:%ld", calls);
    return NULL;
}

NOINLINE void *forker(void *argument)
{
    for (int i = 0; i < 10; i++) {
        pid_t child = fork();
        if (child == 0) {
            in_child();
            _exit(4);
        }
        CHECK(status_of(child) == 4);
    }
    done = 1;
    return NULL;
}

int main(void)
{
    pthread_t other = start_thread(busy, NULL);
    run_threads(1, forker);
    join_thread(other);
}
