// What was open at the fork is not counted again in the child.
// expect: main { before:5 spawn:2 { in_child:2000 in_parent:2 } after:3 }
#include "children.h"

LEAF(before)
LEAF(in_child)
LEAF(in_parent)
LEAF(after)

NOINLINE int spawn(void)
{
    pid_t child = fork();
    if (child == 0) {
        for (int i = 0; i < 1000; i++)
            in_child();
        return 1;
    }
    in_parent();
    CHECK(status_of(child) == 0);
    return 0;
}

int main(void)
{
    for (int i = 0; i < 5; i++)
        before();
    if (!spawn())
        spawn();
    after();
}
