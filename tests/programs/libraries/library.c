#include "tiny.h"

LEAF(library_leaf)

__attribute__((constructor)) NOINLINE void library_up(void)
{
    library_leaf();
}

__attribute__((destructor)) NOINLINE void library_down(void)
{
    library_leaf();
}

NOINLINE void library_work(void)
{
    library_leaf();
}
