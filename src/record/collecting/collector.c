#include "record/collecting/collector.h"

#include "base/units.h"
#include "os/clock.h"
#include "record/collecting/shares.h"
#include "record/collecting/tasks.h"
#include "record/collecting/waits.h"
#include "record/output.h"

#include <inttypes.h>

// Ended threads give their places back this often.
enum { ROUND_MS = 4, ROUNDS_PER_DEATH_CHECK = 4 };

// Makes the cut that is due, if one is, and gives the time until the next.
static uint64_t keep_appointments(struct collector *collector)
{
    uint64_t now = timebase_elapsed(&collector->timebase);
    uint64_t slice_due = collector->slice.slice.start_ns + collector->slice_width_ns;
    uint64_t start_due = collector->start_due_ns ? collector->start_due_ns : UINT64_MAX;
    uint64_t stop_due = collector->stop_due_ns ? collector->stop_due_ns : UINT64_MAX;
    uint64_t due = min_u64(slice_due, min_u64(start_due, stop_due));
    if (now < due)
        return due - now;
    if (due == stop_due)
        collector->stop_due_ns = 0;
    cuts_make(collector,
              due == stop_due    ? LIVE_CUT_STOP
              : due == start_due ? LIVE_CUT_START
                                 : LIVE_CUT_SLICE,
              true);
    return 0;
}

static void run(void *context)
{
    struct collector *collector = context;
    struct session *session = collector->session;
    uint64_t next_round = 0;
    for (unsigned round = 0; !live_load(&collector->is_stopping);) {
        uint32_t rung = live_load(&session->shared->collector_bell);
        session_lock(session);
        cuts_collect_pending(collector);
        if (os_monotonic_ns() >= next_round) {
            next_round = os_monotonic_ns() + ROUND_MS * NS_PER_MS;
            threads_discover(collector);
            if (++round % ROUNDS_PER_DEATH_CHECK == 0)
                threads_notice_deaths(collector);
            cuts_retire_ended_threads(collector);
        }
        uint64_t pause = min_u64(keep_appointments(collector), ROUND_MS * NS_PER_MS);
        session_unlock(session);
        host_wait(&session->shared->collector_bell, rung, pause);
    }
}

static void free_collector(struct collector *collector)
{
    threads_free(collector);
    shares_free(collector->shares);
    waits_free(collector->waits);
    tasks_free(collector->tasks);
    catalog_deinit(&collector->catalog);
    vec_free(&collector->events);
    vec_free(&collector->end.interrupted);
    free(collector);
}

struct collector *collector_start(struct session *session)
{
    struct collector *collector = memory_zeroed(1, sizeof *collector);
    collector->session = collector->catalog.session = session;
    collector->clock = &session->shared->clock;
    vec_each (pattern, &session->options->patterns)
        collector->clock->is_gated |= pattern->use == PATTERN_DURING;
    session->shared->paths.count = LIVE_FIRST_PATH;
    session->shared->paths.row_count = 1;
    timebase_init(&collector->timebase, collector->clock);
    collector->clock->tick_cycles = (uint32_t)(LIVE_TICK_NS / collector->timebase.ns_per_cycle);
    collector->shares = shares_new(&collector->catalog);
    collector->waits = waits_new();
    collector->tasks = tasks_new();
    snapshots_begin(collector);
    collector->thread = os_thread_start(run, collector);
    if (collector->thread)
        return collector;
    snapshots_free(collector);
    free_collector(collector);
    return nullptr;
}

// As of the last cut.
static void describe_threads(struct collector *collector, struct profile_end *end)
{
    end->interrupted.count = 0;
    vec_each (seat, &collector->seats) {
        struct known_thread *thread = thread_with_serial(collector, seat->serial);
        if (!thread || seat->live->state != LIVE_THREAD_RUNNING)
            continue;
        if (!thread->is_waiting && seat->scanned_state)
            harvest_look_at_frames(collector, seat);
        struct profile_thread_state state = {thread_number(collector, thread),
                                             .path = harvest_present_path(collector, seat)};
        vec_push(&end->interrupted, state);
    }
    waits_describe(collector, end->interrupted.items, end->interrupted.count);
}

void collector_look_last(struct collector *collector, uint32_t process_serial, bool is_ending)
{
    session_lock(collector->session);
    threads_discover(collector);
    vec_each (seat, &collector->seats) {
        struct known_thread *thread = thread_with_serial(collector, seat->serial);
        if (!thread || thread->process->serial != process_serial)
            continue;
        threads_read_cpu(collector, seat);
        if (collector->is_capturing)
            harvest_look_at_frames(collector, seat);
        if (is_ending)
            process_mark_ending(collector, thread->process);
    }
    session_unlock(collector->session);
}

void collector_end_process(struct collector *collector, uint32_t pid, bool was_interrupted)
{
    session_lock(collector->session);
    threads_discover(collector);
    vec_each (process, &collector->running_processes) {
        if ((*process)->pid != pid)
            continue;
        process_mark_gone(collector, *process);
    }
    if (was_interrupted) {
        collector->keeps_seats = true;
        cuts_make(collector, LIVE_CUT_SLICE, false);
        describe_threads(collector, &collector->end);
    }
    collector->keeps_seats = false;
    session_unlock(collector->session);
}

void collector_note_damage(struct collector *collector)
{
    if (!collector->is_damaged)
        session_note(collector->session,
                     "The program wrote over weft's memory, so figures from about %s on may be "
                     "wrong. Look for a stray pointer, with a sanitizer for example.",
                     format_instant(collector->slice.slice.start_ns).text);
    collector->is_damaged = true;
}

static void note_losses(struct collector *collector)
{
    static const char *const losses[LIVE_LOSSES] = {
        [LIVE_LOSS_THREADS] =
            "threads ran unrecorded: over 16,384 were alive at once, or address space ran out",
        [LIVE_LOSS_CALLS] = "calls were not counted, because memory ran out",
        [LIVE_LOSS_FIBERS] =
            "times a fiber could not be followed: about a million were alive, or memory ran out",
        [LIVE_LOSS_LABELS] = "times a name was replaced by [other], since 65,535 were in use",
        [LIVE_LOSS_UNPAIRED_TASK_ENDS] = "calls of weft_task_end() had no task to end",
    };
    for (size_t i = 0; i < LIVE_LOSSES; i++)
        if (collector->session->shared->losses[i])
            session_note(collector->session, "%" PRIu64 " %s.",
                         collector->session->shared->losses[i], losses[i]);
}

static void note_empty_capture(struct collector *collector)
{
    struct session *session = collector->session;
    if (!collector->threads.count)
        session_note(
            session,
            "Nothing was captured: the program could not open weft's shared memory through /proc. "
            "Mount /proc, and raise `ulimit -v` if it is set.");
    else if (collector->start_due_ns)
        session_note(session, "Nothing was captured: the program ended before --delay had passed. "
                              "Use a shorter one.");
    else if (!collector->snapshot)
        session_note(
            session,
            "Nothing was captured: the run began with --paused, and neither `weft ctl start` "
            "nor weft_start() started it.");
    else if (!collector->has_captured_time && collector->clock->is_gated)
        session_note(
            session,
            "Nothing was captured: no function that matches --during was called. An inlined "
            "function is part of its caller; --view coverage lists those left out.");
}

void collector_finish(struct collector *collector, int exit_status)
{
    struct session *session = collector->session;
    live_store(&collector->is_stopping, true);
    live_add(&session->shared->collector_bell, 1);
    host_ring(&session->shared->collector_bell);
    os_thread_join(collector->thread);
    threads_discover(collector);
    threads_notice_deaths(collector);
    cuts_make(collector, LIVE_CUT_STOP, true);
    snapshots_free(collector);
    note_losses(collector);
    note_empty_capture(collector);
    collector->end.end_ns = collector->timebase.cut_ns;
    collector->end.exit_status = exit_status;
    profile_write_end(session->writer, &collector->end);
    free_collector(collector);
}

static const char *carry_out(struct collector *collector, struct arena *owner,
                             enum control_command command)
{
    static const enum live_cut_reason reasons[] = {[CONTROL_START] = LIVE_CUT_START,
                                                   [CONTROL_STOP] = LIVE_CUT_STOP,
                                                   [CONTROL_SNAPSHOT] = LIVE_CUT_SNAPSHOT,
                                                   [CONTROL_STATUS] = LIVE_CUT_SLICE};
    cuts_collect_pending(collector);
    bool was_capturing = collector->is_capturing;
    if (command != CONTROL_IDENTIFY) {
        cuts_make(collector, reasons[command], true);
        snapshots_flush(collector);
    }
    unsigned number = collector->snapshot;
    if (command == CONTROL_START)
        return arena_printf(
            owner, was_capturing ? "Already capturing snapshot %u." : "Capturing snapshot %u.",
            number);
    if (!was_capturing)
        return command < CONTROL_STATUS ? "Already paused; `weft ctl start` opens a snapshot."
                                        : "Paused.";
    if (command == CONTROL_STOP)
        return arena_printf(owner, "Snapshot %u is ready. Paused.", number);
    if (command == CONTROL_SNAPSHOT)
        return arena_printf(owner, "Snapshot %u is ready. Capturing snapshot %u.", number - 1,
                            number);
    return arena_printf(owner, "Capturing snapshot %u.", number);
}

void collector_obey(void *context, struct arena *owner, enum control_command command,
                    struct control_reply *reply)
{
    struct collector *collector = context;
    session_lock(collector->session);
    reply->message = carry_out(collector, owner, command);
    reply->path = collector->session->output->final;
    reply->is_capturing = collector->is_capturing;
    reply->snapshot = collector->snapshot;
    reply->elapsed_ns = timebase_elapsed(&collector->timebase);
    struct profile_end now = {};
    if (command == CONTROL_STATUS) {
        describe_threads(collector, &now);
        snapshots_flush(collector);
    }
    reply->threads = arena_new(owner, struct control_thread, now.interrupted.count);
    vec_each (state, &now.interrupted)
        reply->threads[reply->thread_count++] = (struct control_thread){
            state->thread, state->path, state->object, state->holder_thread, state->waited_ns};
    vec_free(&now.interrupted);
    session_unlock(collector->session);
}
