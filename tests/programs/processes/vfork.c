// The child borrows the parent's stack, and never returns from what it calls.
// expect: main:2 { spawn { after } replaced }
// calls: become
// holds: spawn
#include "children.h"

LEAF(after)
LEAF(replaced)

NOINLINE void become(char *path)
{
    execl(path, path, "again", NULL);
    _exit(1);
}

NOINLINE void spawn(char *path)
{
    pid_t child = vfork();
    if (child == 0)
        become(path);
    STRETCH();
    CHECK(status_of(child) == 0);
    after();
}

int main(int argc, char **argv)
{
    if (argc > 1)
        replaced();
    else
        spawn(argv[0]);
}
