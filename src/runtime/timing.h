// Charging a thread's time: by the real clock where that is affordable, and by ticks elsewhere.
#pragma once

#include "runtime/bank.h"
#include "runtime/paths.h"

static inline uint64_t timing_now(void)
{
    return unlikely(process.is_gated) ? live_stamp(&process.shared->clock) : live_cycles();
}

void timing_charge_own(struct thread *thread, uint32_t path, uint64_t time);

// Reads the real clock, and charges the time since it was last read.
static inline void timing_charge(struct thread *thread)
{
    uint64_t time = time_between(thread->stamp, timing_now());
    thread->stamp += time;
    if (likely(thread->charge_mode == CHARGE_REGION))
        bank_tally(thread, LIVE_TALLY_PATH, thread->region, 0)->region += time;
    else
        timing_charge_own(thread, frame_path(top_frame(thread)), time);
}

// `leaf` is the function that was running without a frame, or zero.
void timing_handle_clock(struct thread *thread, uint32_t leaf);

// Hears of ticks, cuts and the gate. Every hook does this before it changes the stack.
static inline void timing_catch_up(struct thread *thread, uint32_t leaf)
{
    if (unlikely(live_clock_read(&process.shared->clock).whole != thread->clock.whole))
        timing_handle_clock(thread, leaf);
}

// Catches up without charging the time since the last stamp.
void timing_resume(struct thread *thread);

// Reading the real clock is rationed, to keep its cost near 2% of a thread's time.
static inline void timing_spend(struct thread *thread)
{
    enum { READINGS_PER_TICK = 32, BURST_TICKS = 40 };
    uint64_t burst = BURST_TICKS * process.tick_cycles;
    if (thread->timing_debt + burst < thread->stamp)
        thread->timing_debt = thread->stamp - burst;
    if (thread->timing_debt < thread->stamp + burst)
        thread->timing_debt += process.tick_cycles / READINGS_PER_TICK;
}

static inline uint64_t timing_overdraft(const struct thread *thread)
{
    return time_between(thread->stamp, thread->timing_debt);
}

// Makes the innermost timed frame the owner of the time to come.
static inline void timing_enter_region(struct thread *thread)
{
    thread->region = thread->stack->frames[thread->stack->timed_depth].path;
}

// Tells the recorder where the thread stands. Every hook does this last.
void timing_publish(struct thread *thread);

// The path of the top frame, which is made now if the budget had left it without one.
uint32_t timing_placed_path(struct thread *thread);

// Gives every frame its path and a start, so that its exit is seen.
void timing_stamp_frames(struct thread *thread, uint64_t start);
