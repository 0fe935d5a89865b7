// From stamps to nanoseconds since launch. The rate is measured again as the run goes, in case
// the processor's counter is not steady.
#pragma once

#include "live/clock.h"

struct timebase {
    double ns_per_cycle;
    uint64_t measured_cycles, measured_ns;  // Where the present measurement of the rate began.
    uint64_t cut_cycles, cut_stamp, cut_ns; // The last cut.
};

void timebase_init(struct timebase *timebase, const struct live_clock *clock);
void timebase_advance(struct timebase *timebase, const struct live_cut *cut);

static inline uint64_t timebase_duration(const struct timebase *timebase, uint64_t cycles)
{
    return (uint64_t)((double)(cycles % (UINT64_C(1) << 60)) * timebase->ns_per_cycle + 0.5);
}

uint64_t timebase_moment(const struct timebase *timebase, uint64_t stamp);

// Real time, whatever the gate does.
uint64_t timebase_elapsed(const struct timebase *timebase);

static inline uint64_t stamps_between(uint64_t earlier, uint64_t later)
{
    return later > earlier ? later - earlier : 0;
}
