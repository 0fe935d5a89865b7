#include "runtime/gate.h"

#include "runtime/timing.h"

static void change_holders(struct thread *thread, int32_t change)
{
    struct live_clock *clock = &process.shared->clock;
    uint64_t old = live_load(&clock->gate), next;
    bool flips;
    do {
        uint16_t before = (uint16_t)(old / LIVE_GATE_HOLDER), after = (uint16_t)(before + change);
        flips = !before != !after;
        next = after * LIVE_GATE_HOLDER |
               (flips ? live_gate_flip(old, live_cycles()) : old % LIVE_GATE_HOLDER);
    } while (!live_replace(&clock->gate, &old, next));
    live_add(&process.gate_holders, (uint32_t)change);
    if (flips)
        live_clock_advance(clock, 0, 0);
    timing_catch_up(thread, 0);
}

void gate_hold(struct thread *thread)
{
    // A stack holds the gate once, however deep it recurses.
    if (thread->stack->holds_gate)
        return;
    thread->stack->holds_gate = true;
    thread->next_frame_flags |= FRAME_HOLDS_GATE;
    change_holders(thread, 1);
    thread_see_next_hook(thread);
}

void gate_release(struct thread *thread, uint32_t holders)
{
    thread->stack->holds_gate = false;
    if (holders && holders <= process.gate_holders)
        change_holders(thread, -(int32_t)holders);
}
