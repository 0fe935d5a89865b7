// Collecting an epoch. The program never waits for this: its threads have gone on to their other
// bank, or will before they count anything more.
#include "os/clock.h"
#include "record/collecting/state.h"
#include "record/collecting/tasks.h"
#include "record/collecting/waits.h"

#include "base/sort.h"

static bool is_later_epoch(uint32_t epoch_and_bank, uint32_t epoch)
{
    return (int32_t)((epoch_and_bank & ~1U) - epoch * 2) > 0;
}

static bool has_ended(const struct collector *collector, const struct seat *seat)
{
    return live_load(&seat->live->state) == LIVE_THREAD_ENDED ||
           thread_with_serial(collector, seat->serial)->process->is_gone;
}

// Time goes on up to `now` for a thread that neither it nor its process has ended.
static uint64_t end_of_time(const struct collector *collector, const struct seat *seat,
                            uint64_t now)
{
    uint64_t process_end = thread_with_serial(collector, seat->serial)->process->end_stamp;
    if (live_load(&seat->live->state) == LIVE_THREAD_ENDED)
        return min_u64(now, seat->live->end_stamp);
    return process_end ? min_u64(now, process_end) : now;
}

// A thread that was inside the runtime at the cut is still writing to its old bank.
static bool wait_until_quiet(const struct collector *collector, const struct seat *seat,
                             uint64_t deadline_ns)
{
    for (unsigned spins = 0; live_load(&seat->live->is_busy); spins++) {
        if (is_later_epoch(live_load(&seat->live->epoch_and_bank), collector->epoch) ||
            has_ended(collector, seat))
            break;
        if (os_monotonic_ns() > deadline_ns)
            return false;
        if (spins > 20)
            os_sleep_ns(20 * NS_PER_US);
    }
    return true;
}

static void close_bank(struct collector *collector, struct seat *seat, uint64_t deadline_ns)
{
    bool is_quiet = wait_until_quiet(collector, seat, deadline_ns);
    uint32_t state = live_load(&seat->live->epoch_and_bank);
    bool has_moved_on = is_later_epoch(state, collector->epoch);
    seat->closed_bank = (state & 1) ^ has_moved_on;
    seat->position = seat->live->banks[seat->closed_bank].position;
    thread_with_serial(collector, seat->serial)->process->image = seat->live->image;
    if (seat->scanned_state != state + 1) {
        harvest_bank(collector, seat, seat->closed_bank, is_quiet);
        seat->may_have_run = true;
    }
    seat->scanned_state = has_moved_on || !is_quiet ? 0 : state + 1;
}

static bool is_in_epoch(const struct collector *collector, const struct seat *seat)
{
    return seat->serial && !is_later_epoch(seat->live->first_epoch * 2, collector->epoch);
}

static void replay_events(struct collector *collector, uint64_t until)
{
    size_t kept = 0;
    vec_sort_by_leading_u64(&collector->events);
    vec_each (pending, &collector->events) {
        if (pending->event.kind == EVENT_THREAD_BEGIN && pending->stamp > until) {
            collector->events.items[kept++] = *pending;
            continue;
        }
        pending->event.stamp = min_u64(pending->stamp, until);
        waits_replay(collector, pending->serial, &pending->event);
        tasks_replay(collector, pending->serial, &pending->event);
    }
    collector->events.count = kept;
    waits_reach_cut(collector, until);
}

static void collect(struct collector *collector, bool ends_slice)
{
    enum { PATIENCE_MS = 50 };
    struct live_cut cut = *live_cut_opening(collector->clock, collector->epoch + 1);
    cut.stamp =
        min_u64(max_u64(cut.stamp, collector->timebase.cut_stamp), live_stamp(collector->clock));
    threads_discover(collector);
    timebase_advance(&collector->timebase, &cut);
    uint64_t deadline_ns = os_monotonic_ns() + PATIENCE_MS * NS_PER_MS;
    vec_each (seat, &collector->seats)
        if (is_in_epoch(collector, seat))
            close_bank(collector, seat, deadline_ns);
    replay_events(collector, cut.stamp);
    vec_each (seat, &collector->seats)
        if (is_in_epoch(collector, seat))
            harvest_tail(collector, seat, end_of_time(collector, seat, cut.stamp));
    snapshots_apply_cut(collector, &cut, ends_slice);
    live_store(&collector->clock->collected_epoch, ++collector->epoch);
    host_ring(&collector->clock->collected_epoch);
}

void cuts_collect_pending(struct collector *collector)
{
    uint32_t ahead = live_clock_read(collector->clock).epoch - collector->epoch;
    if (ahead == 1) {
        collect(collector, false);
    } else if (ahead) {
        collector_note_damage(collector);
        live_clock_advance(collector->clock, 0, -ahead);
        collector->clock->claimed_epoch = collector->epoch;
    }
}

// A hook that a cut interrupted may have counted one more call in the bank that was being read.
static void look_again(struct collector *collector, struct seat *seat)
{
    if (!seat->scanned_state || seat->scanned_state == live_load(&seat->live->epoch_and_bank) + 1)
        return;
    harvest_bank(collector, seat, seat->closed_bank, false);
    seat->scanned_state = 0;
}

void cuts_retire_ended_threads(struct collector *collector)
{
    vec_each (seat, &collector->seats) {
        if (!seat->serial)
            continue;
        bool is_over = has_ended(collector, seat);
        uint32_t state = live_load(&seat->live->epoch_and_bank);
        if (is_later_epoch(state, collector->epoch))
            continue; // The program has just made a cut, which must be collected first.
        look_again(collector, seat);
        uint64_t end = end_of_time(collector, seat, UINT64_MAX);
        if (!is_over || collector->keeps_seats ||
            live_clock_read(collector->clock).epoch != collector->epoch)
            continue;
        seat->closed_bank = state & 1;
        seat->position = seat->live->banks[seat->closed_bank].position;
        end = min_u64(max_u64(end, seat->position.stamp), live_stamp(collector->clock));
        harvest_bank(collector, seat, !seat->closed_bank, true);
        harvest_bank(collector, seat, seat->closed_bank, true);
        // Events are replayed at the next cut, which is too late to tell how it spent its last
        // time.
        thread_with_serial(collector, seat->serial)->is_blocked = seat->position.is_waiting;
        harvest_tail(collector, seat, end);
        if (collector->is_capturing)
            harvest_open_calls(collector, seat);
        threads_vacate(collector, seat, end);
    }
}

void cuts_make(struct collector *collector, enum live_cut_reason reason, bool ends_slice)
{
    enum { PATIENCE_MS = 1000 };
    struct live_clock *clock = collector->clock;
    uint64_t deadline_ns = os_monotonic_ns() + PATIENCE_MS * NS_PER_MS;
    for (;;) {
        cuts_collect_pending(collector);
        cuts_retire_ended_threads(collector);
        clock->collected_epoch = collector->epoch;
        if (live_try_cut(clock, (struct live_cut){.reason = reason}))
            break;
        if (os_monotonic_ns() > deadline_ns) // Whoever was cutting has been killed.
            clock->claimed_epoch = collector->epoch;
    }
    // Long enough for a thread's word that it is busy to leave its processor.
    for (uint64_t until = os_monotonic_ns() + 2 * NS_PER_US; os_monotonic_ns() < until;)
        ;
    collect(collector, ends_slice);
}
