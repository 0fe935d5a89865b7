#include "runtime/recorder.h"

#include "runtime/system.h"
#include "runtime/timing.h"

static void step_aside(struct thread *thread)
{
    timing_charge(thread);
    bank_event(thread, LIVE_EVENT_STEP_ASIDE, 0);
    thread->bank->position.path = LIVE_PATH_IN_WEFT;
    live_store(&thread->live->is_busy, 0);
}

static void step_back(struct thread *thread)
{
    live_store(&thread->live->is_busy, 1);
    timing_resume(thread);
    bank_event(thread, LIVE_EVENT_STEP_BACK, 0);
}

static void ring(uint32_t *bell)
{
    live_add(bell, 1);
    system_ring(bell);
}

bool recorder_ask(struct thread *thread, enum live_request_kind kind)
{
    struct live_request *request = &thread->live->request;
    if (!system_recorder_is_alive())
        return false;
    step_aside(thread);
    request->kind = kind;
    request->image = process.image;
    live_store(&request->is_pending, 1);
    live_or(&process.shared->threads_requesting[thread->place->index / 64],
            UINT64_C(1) << thread->place->index % 64);
    ring(&process.shared->request_bell);
    while (live_load(&request->is_pending) && system_recorder_is_alive())
        system_wait(&request->is_pending, 1);
    step_back(thread);
    return !request->is_pending;
}

bool recorder_cut(struct thread *thread, struct live_cut cut, bool may_wait)
{
    struct live_clock *clock = &process.shared->clock;
    if (!may_wait && clock->claimed_epoch != clock->collected_epoch)
        return false;
    step_aside(thread);
    bool is_cut = false;
    while (system_recorder_is_alive()) {
        uint32_t collected = live_load(&clock->collected_epoch);
        is_cut = live_try_cut(clock, cut);
        if (is_cut || !may_wait)
            break;
        system_wait(&clock->collected_epoch, collected);
    }
    if (is_cut)
        ring(&process.shared->collector_bell);
    step_back(thread);
    return is_cut;
}
