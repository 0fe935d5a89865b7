// A fiber starts another, and each goes on to its successor by returning.
// expect: main { leaf } parent { leaf } child { leaf } sibling { leaf }
// fibers: parent child sibling
#include "contexts.h"

static ucontext_t outermost, contexts[3];

LEAF(leaf)

NOINLINE void child(void)
{
    leaf();
}

NOINLINE void sibling(void)
{
    leaf();
    TOUCH();
}

NOINLINE void parent(void)
{
    make_context(&contexts[1], child, NULL, &contexts[2]);
    make_context(&contexts[2], sibling, NULL, &contexts[0]);
    swapcontext(&contexts[0], &contexts[1]);
    leaf();
}

int main(void)
{
    make_context(&contexts[0], parent, NULL, &outermost);
    swapcontext(&outermost, &contexts[0]);
    leaf();
}
