#include "runtime/timing.h"

#include "runtime/hidden.h"

// A path made past the budget takes over its call's slot once this many ticks have found it.
enum { SAMPLES_TO_EARN_ROW = 4 };

static void place_call(struct thread *thread, struct live_frame *frame, uint32_t function)
{
    const struct live_frame *caller = frame - 1;
    frame->path = path_for_time(caller->path, function);
    struct live_path *path = path_at(frame->path);
    if (path->heat < SAMPLES_TO_EARN_ROW) {
        path->heat++;
        return;
    }
    struct live_slot *slot = bank_find_slot(thread, caller->row, function);
    uint32_t row = slot && row_path(caller->row) == caller->path ? path_row(frame->path) : 0;
    if (row)
        frame->row = slot->callee_row = row;
}

void timing_stamp_frames(struct thread *thread, uint64_t start)
{
    struct stack *stack = thread->stack;
    struct live_frame *top = top_frame(thread);
    for (struct live_frame *frame = &stack->frames[stack->stamped_depth + 1]; frame <= top;
         frame++) {
        if (frame_is_stamped(frame))
            continue;
        frame->sp--;
        frame->start = start;
        frame->flags = 0;
        frame->path = row_path(frame->row);
        if (path_is_unplaced(frame->path))
            place_call(thread, frame, path_function(frame->path));
    }
    stack->stamped_depth = top_depth(thread);
}

uint32_t timing_placed_path(struct thread *thread)
{
    if (unlikely(path_is_unplaced(frame_path(top_frame(thread)))))
        timing_stamp_frames(thread, thread->stamp);
    return frame_path(top_frame(thread));
}

void timing_charge_own(struct thread *thread, uint32_t path, uint64_t time)
{
    struct live_tally *tally = bank_tally(thread, LIVE_TALLY_PATH, path, 0);
    tally->own += time;
    if (thread->charge_mode != CHARGE_WAIT)
        return;
    tally->wait += time;
    thread->idle += time;
    thread->stack->idle += time;
    if (paths_are_past_budget())
        hidden_charge_wait(thread, path, time);
}

static uint32_t running_path(struct thread *thread, uint32_t leaf)
{
    uint32_t path = top_frame(thread)->path;
    return leaf ? path_for_time(path, leaf) : path;
}

// The recorder charges the time up to the cut, from the position that is left in the old bank.
static void change_bank(struct thread *thread, uint32_t path)
{
    uint64_t cut = live_cut_opening(&process.shared->clock, thread->clock.epoch)->stamp;
    uint64_t skipped = time_between(thread->stamp, cut);
    if (thread->charge_mode == CHARGE_WAIT) {
        thread->idle += skipped;
        thread->stack->idle += skipped;
    }
    timing_publish(thread);
    thread->bank->position.path = path;
    thread->stamp += skipped;
    unsigned index = thread->view == &thread->place->banks[0];
    bank_open(thread, index);
    timing_publish(thread);
    live_store(&thread->live->epoch_and_bank, thread->clock.epoch * 2 + index);
}

static union live_clock_word read_clock(struct thread *thread)
{
    union live_clock_word old = thread->clock;
    thread->clock = live_clock_read(&process.shared->clock);
    thread->hooks.seen_clock = thread->clock.compared;
    if (process.is_gated) {
        thread->gate_is_closed = live_gate_is_closed(&process.shared->clock);
        bank_choose_slots(thread);
    }
    return old;
}

// No hook has run since the first tick that the thread had not heard of, or it would have.
static uint64_t quiet_since(const struct thread *thread, uint16_t last_tick, uint64_t now)
{
    if (now - thread->stamp > LIVE_TICK_HISTORY / 2 * process.tick_cycles)
        return thread->stamp; // That tick is no longer in the history.
    uint64_t tick = process.shared->clock.tick_stamps[(last_tick + 1) % LIVE_TICK_HISTORY];
    return tick < thread->stamp ? thread->stamp : tick < now ? tick : now;
}

// Whether a stretch with no hook was spent waiting for a processor, inside a brief call. Charging
// it to that call would let a few unlucky ones outweigh thousands of samples.
static bool was_preempted(struct thread *thread, uint64_t quiet, uint64_t now)
{
    enum { TICKS_PER_READING = 8 };
    uint64_t tick = process.tick_cycles, before = time_between(thread->use_stamp, quiet);
    bool is_long = now - quiet >= 2 * tick;
    struct processor_use last = thread->use;
    if (thread->charge_mode != CHARGE_REGION || !thread->bank->used_slot_count ||
        (!is_long && before < TICKS_PER_READING * tick) || !system_read_processor_use(&thread->use))
        return false;
    thread->use_stamp = now;
    if (before > 2 * TICKS_PER_READING * tick) // The tick was late.
        before = 2 * TICKS_PER_READING * tick;
    return is_long && thread->use.times_blocked == last.times_blocked &&
           (thread->use.cpu_ns - last.cpu_ns) * tick < (before + tick) * LIVE_TICK_NS;
}

// A tick is heard of at a hook, so samples include the hooks' time. Glimpses, which do not, tell
// the recorder how far that has misled it about each function.
static void pair_with_glimpse(struct thread *thread, uint32_t path, uint16_t tick)
{
    if (thread->bank->used_slot_count)
        process.shared->clock.volunteer = thread->place->index + 1;
    if (live_load(&thread->live->glimpse_tick) != tick + 1U)
        return;
    thread->live->glimpse_tick = 0;
    uint32_t running = thread->live->glimpsed;
    uint32_t function = running & LIVE_RUNNING_HOOK       ? 0
                        : running & LIVE_RUNNING_FUNCTION ? running >> LIVE_RUNNING_SHIFT
                                                          : path_function(row_path(running));
    bank_tally(thread, LIVE_TALLY_GLIMPSE, path, function)->count++;
}

// The first tick is a sample of the region. Those that would have followed it are known to belong
// to the running function, which is how one slow call among millions of fast ones is seen.
static void charge_ticks(struct thread *thread, uint32_t path, uint64_t quiet, uint64_t now)
{
    if (quiet >= thread->stamp)
        bank_tally(thread, LIVE_TALLY_SAMPLE, path, thread->region)->count++;
    else
        quiet = thread->stamp;
    uint64_t own = time_between(quiet, now);
    if (quiet > thread->stamp || own < process.tick_cycles)
        own -= own % process.tick_cycles;
    if (own)
        timing_charge_own(thread, path, own);
    bank_tally(thread, LIVE_TALLY_PATH, thread->region, 0)->region += now - thread->stamp - own;
    thread->stamp = now;
    if (paths_are_past_budget())
        hidden_charge_run(thread, path);
}

void timing_handle_clock(struct thread *thread, uint32_t leaf)
{
    union live_clock_word old = read_clock(thread);
    bool has_ticked = old.ticks != thread->clock.ticks;
    if (!has_ticked && old.epoch == thread->clock.epoch)
        return;
    uint64_t now = thread->stamp + time_between(thread->stamp, timing_now());
    uint64_t quiet = has_ticked ? quiet_since(thread, old.ticks, now) : now;
    if (has_ticked && was_preempted(thread, quiet, now))
        quiet = now;
    timing_stamp_frames(thread, quiet);
    uint32_t path = running_path(thread, leaf);
    if (old.epoch != thread->clock.epoch)
        change_bank(thread, path);
    if (!has_ticked || thread->charge_mode != CHARGE_REGION || now <= thread->stamp)
        return;
    pair_with_glimpse(thread, path, (uint16_t)(old.ticks + 1));
    charge_ticks(thread, path, quiet, now);
}

void timing_resume(struct thread *thread)
{
    uint64_t paused_at = thread->stamp;
    if (read_clock(thread).epoch != thread->clock.epoch) {
        enum charge_mode mode = thread->charge_mode;
        thread->charge_mode = CHARGE_OWN;
        timing_stamp_frames(thread, thread->stamp);
        change_bank(thread, LIVE_PATH_IN_WEFT);
        thread->charge_mode = mode;
    }
    thread->stamp += time_between(thread->stamp, timing_now());
    thread->hidden_stamp += thread->stamp - paused_at;
}

void timing_publish(struct thread *thread)
{
    struct live_bank *bank = thread->bank;
    const struct stack *stack = thread->stack;
    uint32_t depth = thread->published_depth;
    const struct live_frame *top = top_frame(thread);
    for (const struct live_frame *frame = &stack->frames[depth + 1];
         frame <= top && frame_is_stamped(frame) && depth < LIVE_TIMELINE_DEPTH; frame++)
        bank->open_calls[depth++] = (struct live_open_call){frame->start, frame->path, 0};
    uint32_t path = frame_path(top);
    thread->hooks.running = top->row ? top->row : live_running_function(path_function(path));
    thread->published_depth = depth;
    bank->position = (struct live_position){
        .stamp = thread->stamp,
        .fiber_since = stack->changed_at,
        .path = path,
        .fiber = stack->fiber,
        .fiber_entry = stack->entry_function,
        .open_call_count = depth,
        .is_waiting = thread->charge_mode == CHARGE_WAIT,
    };
}
