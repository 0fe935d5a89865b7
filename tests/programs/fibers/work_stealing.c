// Four threads take turns at sixteen fibers, all at once.
// expect: main carrier:4 body:16 { step:32000 { leaf:32000 } }
// fibers: body:16
// not: lto
#include "switch.h"
#include "threads.h"

enum { FIBERS = 16, STEPS = 2000 };

static struct fiber {
    void *stack, *caller;
    int taken, done;
} fibers[FIBERS];
static _Thread_local struct fiber *volatile starting;
static _Atomic int finished;

LEAF(leaf)

NOINLINE void step(struct fiber *self)
{
    switch_stack(&self->stack, self->caller);
    leaf();
}

NOINLINE void body(void)
{
    struct fiber *self = starting;
    for (int i = 0; i < STEPS; i++)
        step(self);
    self->done = 1;
    finished++;
    switch_stack(&self->stack, self->caller);
}

NOINLINE void *carrier(void *argument)
{
    for (unsigned turn = 0; finished < FIBERS; turn++) {
        struct fiber *fiber = starting = &fibers[turn % FIBERS];
        if (__atomic_exchange_n(&fiber->taken, 1, __ATOMIC_ACQUIRE))
            continue;
        if (!fiber->done)
            switch_stack(&fiber->caller, fiber->stack);
        __atomic_store_n(&fiber->taken, 0, __ATOMIC_RELEASE);
    }
    return NULL;
}

int main(void)
{
    for (int i = 0; i < FIBERS; i++)
        fibers[i].stack = make_stack(body, malloc(1 << 16), 1 << 16);
    run_threads(4, carrier);
}
