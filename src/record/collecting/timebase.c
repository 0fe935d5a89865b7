#include "record/collecting/timebase.h"

#include "base/span.h"
#include "os/clock.h"

// Reads both clocks. Of several tries it keeps the one that was least interrupted.
static void read_clocks(uint64_t *cycles, uint64_t *ns)
{
    uint64_t shortest = UINT64_MAX;
    *cycles = *ns = 0;
    for (int i = 0; i < 4; i++) {
        uint64_t before = live_cycles(), now = os_monotonic_ns(), gap = live_cycles() - before;
        if (gap < shortest) {
            shortest = gap;
            *cycles = before + gap / 2;
            *ns = now;
        }
    }
}

static void measure(struct timebase *timebase)
{
    uint64_t cycles, ns;
    read_clocks(&cycles, &ns);
    if (cycles > timebase->measured_cycles && ns > timebase->measured_ns)
        timebase->ns_per_cycle =
            (double)(ns - timebase->measured_ns) / (double)(cycles - timebase->measured_cycles);
    timebase->measured_cycles = cycles;
    timebase->measured_ns = ns;
}

void timebase_init(struct timebase *timebase, const struct live_clock *clock)
{
    *timebase = (struct timebase){.ns_per_cycle = 1};
    read_clocks(&timebase->measured_cycles, &timebase->measured_ns);
    os_sleep_ns(100 * NS_PER_US);
    measure(timebase);
    timebase->cut_cycles = live_cycles();
    timebase->cut_stamp = live_stamp(clock);
}

void timebase_advance(struct timebase *timebase, const struct live_cut *cut)
{
    if (os_monotonic_ns() - timebase->measured_ns > min_u64(timebase->cut_ns, 50 * NS_PER_MS))
        measure(timebase);
    uint64_t cycles = min_u64(cut->cycles, live_cycles());
    uint64_t elapsed = stamps_between(timebase->cut_cycles, cycles);
    timebase->cut_ns += timebase_duration(timebase, elapsed);
    timebase->cut_cycles = cycles;
    timebase->cut_stamp = cut->stamp;
}

uint64_t timebase_moment(const struct timebase *timebase, uint64_t stamp)
{
    if (stamp >= timebase->cut_stamp)
        return timebase->cut_ns + timebase_duration(timebase, stamp - timebase->cut_stamp);
    return stamps_between(timebase_duration(timebase, timebase->cut_stamp - stamp),
                          timebase->cut_ns);
}

uint64_t timebase_elapsed(const struct timebase *timebase)
{
    return timebase->cut_ns +
           timebase_duration(timebase, stamps_between(timebase->cut_cycles, live_cycles()));
}
