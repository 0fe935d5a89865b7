// expect: main { leaf:3 } body { middle:2 { thrower:2 } caught:2 }
// fibers: body
#include "contexts.h"

static ucontext_t caller, fiber;

LEAF(leaf)
LEAF(caught)

NOINLINE void thrower()
{
    swapcontext(&fiber, &caller);
    throw 1;
}

NOINLINE void middle()
{
    TOUCH();
    thrower();
}

NOINLINE void body()
{
    for (int i = 0; i < 2; i++) {
        try {
            middle();
        } catch (int) {
            caught();
        }
    }
}

int main()
{
    make_context(&fiber, body, nullptr, &caller);
    for (int i = 0; i < 3; i++) {
        swapcontext(&caller, &fiber);
        leaf();
    }
}
