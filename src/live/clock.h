// Ticks, cuts and the gate. Hooks watch one word, and take the slow path when it has changed.
#pragma once

#include "live/atomic.h"
#include "live/limits.h"

#include <stdint.h>

union live_clock_word {
    struct {
        uint16_t changes, ticks; // The half that hooks compare.
        uint32_t epoch;          // Rises at each cut.
    };
    uint32_t compared;
    uint64_t whole;
};

enum live_cut_reason {
    LIVE_CUT_START,
    LIVE_CUT_PROGRAM_START, // Unlike a start from outside, the first one always opens a snapshot.
    LIVE_CUT_STOP,
    LIVE_CUT_SNAPSHOT,
    LIVE_CUT_SLICE,
    LIVE_CUT_FRAME,
};

struct live_cut {
    uint64_t cycles, stamp;
    uint32_t reason;
    // For a frame's boundary: its label, and the length of the frame that ends here, if one does.
    uint32_t label;
    uint64_t frame_length;
    uint32_t follows_uncut_frames, unused;
};

// Starts the shared memory, and its first page is mapped again in reach of each module's hooks.
struct live_clock {
    union live_clock_word word;
    uint8_t rest_of_line[56];

    // With --during, time passes only while the gate has holders. They are the top 16 bits; the
    // rest is the time so far while it is closed, and its distance from the counter while open.
    uint64_t gate;
    uint32_t is_gated;
    uint32_t tick_cycles;
    // Whoever cuts keeps these up to date, so that the program knows at once.
    uint32_t is_capturing, unused;
    uint64_t capture_start;
    uint32_t claimed_epoch;   // Ahead of the word's while a cut is being made.
    uint32_t collected_epoch; // The recorder has read all earlier epochs.
    // One more than the index of a thread that counts calls inline, for the ticker to glimpse.
    uint32_t volunteer, unused_too;
    struct live_cut cuts[4]; // By the epoch that each one opens.
    uint64_t tick_stamps[LIVE_TICK_HISTORY];
};

enum { LIVE_GATE_TIME_BITS = 48, LIVE_GATE_UNIT_BITS = 4 };
#define LIVE_GATE_HOLDER (UINT64_C(1) << LIVE_GATE_TIME_BITS)

static inline uint64_t live_cycles(void)
{
    return __builtin_ia32_rdtsc();
}

// Converts between the gate's closed and open forms, in either direction.
static inline uint64_t live_gate_flip(uint64_t gate, uint64_t cycles)
{
    return ((cycles >> LIVE_GATE_UNIT_BITS) - gate) & (LIVE_GATE_HOLDER - 1);
}

static inline bool live_gate_is_closed(const struct live_clock *clock)
{
    return clock->is_gated && live_load(&clock->gate) < LIVE_GATE_HOLDER;
}

// All times in shared memory are stamps: processor cycles, less those with the gate closed.
static inline uint64_t live_stamp(const struct live_clock *clock)
{
    if (!clock->is_gated)
        return live_cycles();
    uint64_t gate = live_load(&clock->gate);
    return (gate < LIVE_GATE_HOLDER ? gate : live_gate_flip(gate, live_cycles()))
           << LIVE_GATE_UNIT_BITS;
}

static inline union live_clock_word live_clock_read(const struct live_clock *clock)
{
    return (union live_clock_word){.whole = live_load(&clock->word.whole)};
}

static inline void live_clock_advance(struct live_clock *clock, uint16_t ticks, uint32_t epochs)
{
    union live_clock_word old = live_clock_read(clock), next;
    do {
        next = old;
        next.changes++;
        next.ticks += ticks;
        next.epoch += epochs;
        next.changes += !next.compared; // A thread whose state is all zero must see a change.
    } while (!live_replace(&clock->word.whole, &old.whole, next.whole));
}

static inline struct live_cut *live_cut_opening(struct live_clock *clock, uint32_t epoch)
{
    return &clock->cuts[epoch % 4];
}

// Cuts, unless the last cut has yet to be collected: threads have only two banks to count in.
static inline bool live_try_cut(struct live_clock *clock, struct live_cut cut)
{
    uint32_t epoch = live_load(&clock->collected_epoch);
    if (!live_replace(&clock->claimed_epoch, &epoch, epoch + 1))
        return false;
    cut.cycles = live_cycles();
    cut.stamp = live_stamp(clock);
    *live_cut_opening(clock, epoch + 1) = cut;
    if (cut.reason == LIVE_CUT_STOP) {
        clock->is_capturing = false;
    } else if (cut.reason < LIVE_CUT_STOP && !clock->is_capturing) {
        clock->is_capturing = true;
        clock->capture_start = cut.stamp;
    }
    live_clock_advance(clock, 0, 1);
    return true;
}
