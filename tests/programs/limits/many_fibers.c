// expect: main body:20000 { step:40000 }
// fibers: body:20000
// only: gcc-O2
// not: lto
#include "switch.h"

enum { FIBERS = 20000, STACK_BYTES = 4096 };

static void *caller, *fibers[FIBERS];
static int current;

NOINLINE void step(void)
{
    switch_stack(&fibers[current], caller);
    TOUCH();
}

NOINLINE void body(void)
{
    for (;;)
        step();
}

int main(void)
{
    for (int i = 0; i < FIBERS; i++)
        fibers[i] = make_stack(body, malloc(STACK_BYTES), STACK_BYTES);
    for (int round = 0; round < 2; round++)
        for (current = 0; current < FIBERS; current++)
            switch_stack(&caller, fibers[current]);
}
