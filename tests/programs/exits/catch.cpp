// expect: main { catcher { middle { thrower cleanup } after } }
// holds: catcher middle
// fibers: other:0
#include "tiny.h"

LEAF(cleanup)
LEAF(after)

struct Guard {
    __attribute__((always_inline)) ~Guard()
    {
        STRETCH();
        cleanup();
    }
};

NOINLINE void thrower()
{
    throw 7;
}

NOINLINE void middle()
{
    Guard guard;
    thrower();
}

NOINLINE void catcher()
{
    try {
        middle();
    } catch (int value) {
        CHECK(value == 7);
    }
    STRETCH();
    after();
}

int main()
{
    catcher();
}
