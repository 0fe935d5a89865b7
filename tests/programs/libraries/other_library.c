#include "tiny.h"

LEAF(other_leaf)

NOINLINE void other_work(void)
{
    other_leaf();
    other_leaf();
}
