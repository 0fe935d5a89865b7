#include "record/glimpses.h"

#include "live/hooks.h"
#include "os/clock.h"

enum { KEPT_PROCESSES = 16 };

struct glimpses {
    const struct session *session;
    uint64_t resting_until_ns;
    struct kept_process {
        uint32_t serial;
        struct host_process *host;
    } processes[KEPT_PROCESSES];
};

struct glimpses *glimpses_new(const struct session *session)
{
    struct glimpses *glimpses = memory_zeroed(1, sizeof *glimpses);
    glimpses->session = session;
    return glimpses;
}

void glimpses_free(struct glimpses *glimpses)
{
    for (size_t i = 0; i < KEPT_PROCESSES; i++)
        host_process_close(glimpses->processes[i].host);
    free(glimpses);
}

static struct host_process *process_of(struct glimpses *glimpses, const struct live_thread *thread)
{
    uint32_t serial = thread->process_serial;
    struct kept_process *kept = &glimpses->processes[serial % KEPT_PROCESSES];
    if (kept->serial != serial) {
        host_process_close(kept->host);
        *kept =
            (struct kept_process){serial, host_process_open(thread, glimpses->session->identity)};
    }
    return kept->host;
}

void glimpses_take(struct glimpses *glimpses, uint16_t tick)
{
    // Where reading another process is slow, it is done seldom.
    enum { REST_PER_LOOK = 16, LONGEST_REST_MS = 5 };
    const struct session *session = glimpses->session;
    uint64_t start_ns = os_monotonic_ns();
    if (start_ns < glimpses->resting_until_ns)
        return;
    uint32_t index = live_exchange(&session->shared->clock.volunteer, 0) - 1;
    struct live_thread *thread =
        index < LIVE_MAX_THREADS ? host_memory_thread(session->memory, index) : nullptr;
    if (!thread)
        return;
    uint64_t address = thread->hook_state_address + offsetof(struct live_hook_state, running);
    if (host_process_read(process_of(glimpses, thread), address, &thread->glimpsed,
                          sizeof thread->glimpsed))
        live_store(&thread->glimpse_tick, tick + 1U);
    glimpses->resting_until_ns = start_ns + min_u64((os_monotonic_ns() - start_ns) * REST_PER_LOOK,
                                                    LONGEST_REST_MS * NS_PER_MS);
}
