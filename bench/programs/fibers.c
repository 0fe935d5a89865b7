// Usage: fibers ROUNDS FIBERS TURNS [linger]. Each round starts FIBERS fibers on the same stacks as
// the last, gives each TURNS turns of two switches, and abandons them.
#include "switch.h"

#include <unistd.h>

enum { STACK_BYTES = 1024 };

static void *scheduler, **running;

NOINLINE void handle(void)
{
    for (;;)
        switch_stack(running, scheduler);
}

NOINLINE void body(void)
{
    handle();
    TOUCH();
}

int main(int argc, char **argv)
{
    long count = atol(argv[2]), turns = atol(argv[3]);
    void **fibers = calloc(count, sizeof *fibers);
    char *stacks = malloc(count * STACK_BYTES);
    for (long round = atol(argv[1]); round > 0; round--) {
        for (long i = 0; i < count; i++)
            fibers[i] = make_stack(body, stacks + i * STACK_BYTES, STACK_BYTES);
        for (long turn = 0; turn < turns; turn++)
            for (running = fibers; running < fibers + count; running++)
                switch_stack(&scheduler, *running);
    }
    if (argc > 4)
        usleep(300000); // Time for its memory to be measured.
}
