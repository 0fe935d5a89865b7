// expect: chosen_outer { chosen_leaf:2 }
// record: --only chosen_*
// absent: main between
#include "tiny.h"

LEAF(chosen_leaf)

NOINLINE void between(void)
{
    chosen_leaf();
    TOUCH();
}

NOINLINE void chosen_outer(void)
{
    between();
    chosen_leaf();
}

int main(void)
{
    chosen_outer();
}
