// Small stacks side by side, switching straight to one another.
// expect: main body:4 { step:40 { leaf:36 } }
// fibers: body:4
// not: lto
#include "switch.h"

static char stacks[4][2048];
static void *saved[5];
static int current = 4;

LEAF(leaf)

INLINE void pass_on(void)
{
    int from = current;
    current = (current + 1) % 5;
    switch_stack(&saved[from], saved[current]);
}

NOINLINE void step(void)
{
    pass_on();
    leaf();
}

NOINLINE void body(void)
{
    for (;;)
        step();
}

int main(void)
{
    for (int i = 0; i < 4; i++)
        saved[i] = make_stack(body, stacks[i], sizeof stacks[i]);
    for (int i = 0; i < 10; i++)
        pass_on();
}
