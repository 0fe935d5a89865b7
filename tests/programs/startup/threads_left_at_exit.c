// expect: main blocked { leaf } spinning { leaf }
// holds: blocked spinning
#include "threads.h"

#include <unistd.h>

static _Atomic int ready;

LEAF(leaf)

NOINLINE void *blocked(void *argument)
{
    leaf();
    for (ready++;;)
        sleep(1000);
}

NOINLINE void *spinning(void *argument)
{
    leaf();
    for (ready++;;)
        TOUCH();
}

int main(void)
{
    start_thread(blocked, NULL);
    start_thread(spinning, NULL);
    while (ready < 2)
        usleep(100);
    STRETCH();
}
