#include "record/ticker.h"

#include "os/clock.h"
#include "os/thread.h"
#include "record/glimpses.h"

struct ticker {
    struct live_clock *clock;
    struct glimpses *glimpses;
    struct os_thread *thread;
    bool is_stopping;
};

static void tick(struct ticker *ticker)
{
    struct live_clock *clock = ticker->clock;
    uint16_t next = (uint16_t)(live_clock_read(clock).ticks + 1);
    if (clock->is_capturing)
        glimpses_take(ticker->glimpses, next);
    clock->tick_stamps[next % LIVE_TICK_HISTORY] = live_stamp(clock);
    live_clock_advance(clock, 1, 0);
}

static void run(void *context)
{
    enum { PAUSED_SLOWDOWN = 5 };
    struct ticker *ticker = context;
    host_become_punctual();
    uint32_t noise = 1;
    for (uint64_t due = os_monotonic_ns(); !live_load(&ticker->is_stopping);) {
        // Uneven steps keep the ticks from falling in step with the program.
        noise = noise * 1664525 + 1013904223;
        uint64_t step = LIVE_TICK_NS * 3 / 4 + (noise >> 8) % (LIVE_TICK_NS / 2);
        if (!ticker->clock->is_capturing)
            step *= PAUSED_SLOWDOWN;
        due = max_u64(due + step, os_monotonic_ns() + LIVE_TICK_NS / 2);
        host_sleep_until(due);
        if (!live_gate_is_closed(ticker->clock))
            tick(ticker);
    }
}

struct ticker *ticker_start(const struct session *session)
{
    struct ticker *ticker = memory_zeroed(1, sizeof *ticker);
    ticker->clock = &session->shared->clock;
    ticker->glimpses = glimpses_new(session);
    ticker->thread = os_thread_start(run, ticker);
    if (ticker->thread)
        return ticker;
    glimpses_free(ticker->glimpses);
    free(ticker);
    return nullptr;
}

void ticker_stop(struct ticker *ticker)
{
    live_store(&ticker->is_stopping, true);
    os_thread_join(ticker->thread);
    glimpses_free(ticker->glimpses);
    free(ticker);
}
