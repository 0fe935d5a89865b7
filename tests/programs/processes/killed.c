// expect: main { leaf:12345 die }
// status: 137
// holds: die
#include "children.h"

#include <signal.h>

LEAF(leaf)

NOINLINE void die(void)
{
    STRETCH();
    kill(getpid(), SIGKILL);
}

int main(void)
{
    for (int i = 0; i < 12345; i++)
        leaf();
    die();
}
