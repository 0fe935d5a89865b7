// A thread that libc knows nothing of, and that shares its parent's TLS.
// expect: main { leaf:200000 } cloned { leaf:200000 }
#include "children.h"

#include <sched.h>

LEAF(leaf)

NOINLINE int cloned(void *argument)
{
    for (int i = 0; i < 200000; i++)
        leaf();
    return 0;
}

int main(void)
{
    pid_t child = clone(cloned, (char *)malloc(1 << 16) + (1 << 16), CLONE_VM | SIGCHLD, NULL);
    for (int i = 0; i < 200000; i++)
        leaf();
    return status_of(child);
}
