// expect: main { resume:3 } body { leaf:3 }
// links: switch.c
// record: --skip switch_stack
// fibers: body
// holds: main
#define SWITCH_IS_ELSEWHERE
#include "switch.h"

static void *caller, *fiber;

LEAF(leaf)

NOINLINE void body(void)
{
    for (;;) {
        leaf();
        switch_stack(&fiber, caller);
    }
}

NOINLINE void resume(void)
{
    switch_stack(&caller, fiber);
    TOUCH();
}

int main(void)
{
    fiber = make_stack(body, malloc(1 << 16), 1 << 16);
    for (int i = 0; i < 3; i++)
        resume();
    STRETCH();
}
