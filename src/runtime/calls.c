#include "runtime/calls.h"

#include "runtime/fibers.h"
#include "runtime/gate.h"
#include "runtime/modules.h"
#include "runtime/stack.h"
#include "runtime/timing.h"
#include "runtime/waits.h"

// A path is left to the hooks once this many of its calls were short while the thread was over
// its ration of clock readings. When it is far over, one call will do.
enum { SHORT_CALLS_TO_BE_HOT = 16, SHORT_CALLS_PER_TICK = 8, FAR_OVER_TICKS = 20 };

static void consider_heat(struct thread *thread, struct live_path *edge, uint64_t duration)
{
    uint64_t overdraft = timing_overdraft(thread);
    if (!overdraft || duration > process.tick_cycles / SHORT_CALLS_PER_TICK || edge->is_hot)
        return;
    if (++edge->heat >= SHORT_CALLS_TO_BE_HOT || overdraft > FAR_OVER_TICKS * process.tick_cycles)
        edge->is_hot = true;
}

static void note_duration(struct thread *thread, const struct live_frame *frame)
{
    uint64_t duration = time_between(frame->start, thread->stamp);
    bool is_timed = frame->flags & FRAME_TIMED;
    if (!is_timed && duration < 2 * process.tick_cycles)
        return;
    uint32_t depth = (uint32_t)(frame - thread->stack->frames) - 1;
    if (process.records_every_call ? process.shared->clock.is_capturing && !thread->gate_is_closed
                                   : duration >= LIVE_TIMELINE_TICKS * process.tick_cycles &&
                                         depth < LIVE_TIMELINE_DEPTH) {
        struct live_event *event = bank_event(thread, LIVE_EVENT_CALL, frame->path);
        event->start = frame->start;
        event->depth = depth;
    }
    if (frame->start < thread->stack->changed_at) {
        duration = time_between(thread->stack->changed_at, thread->stamp); // It was suspended.
    } else {
        struct live_tally *tally = bank_tally(thread, LIVE_TALLY_PATH, frame->path, 0);
        if (is_timed && (duration < tally->shortest || !tally->shortest))
            tally->shortest = duration;
        if (duration > tally->longest)
            tally->longest = duration;
    }
    if (is_timed && !process.records_every_call)
        consider_heat(thread, path_at(frame->edge), duration);
}

static void pop_stamped(struct thread *thread, struct live_frame *frame, bool *is_charged)
{
    struct stack *stack = thread->stack;
    bank_make_room(thread);
    if ((frame->flags & FRAME_TIMED) && !*is_charged) {
        timing_charge(thread);
        *is_charged = true;
    }
    note_duration(thread, frame);
    if (unlikely(frame->flags & FRAME_ENDS_WAIT))
        wait_end(thread, WAIT_WOKEN);
    if (unlikely(frame->flags & FRAME_HOLDS_GATE))
        gate_release(thread, 1);
    if (frame->flags & FRAME_TIMED) {
        stack->timed_depth = frame->outer_timed_depth;
        timing_enter_region(thread);
    }
    uint32_t depth = (uint32_t)(frame - stack->frames) - 1;
    if (stack->stamped_depth > depth)
        stack->stamped_depth = depth;
    if (thread->published_depth > depth)
        thread->published_depth = depth;
}

static void pop_down_to(struct thread *thread, const struct live_frame *kept)
{
    bool is_charged = false;
    for (struct live_frame *frame = top_frame(thread); frame > kept; frame--) {
        if (frame_is_stamped(frame))
            pop_stamped(thread, frame, &is_charged);
        thread->hooks.top = (uintptr_t)(frame - 1);
    }
}

void calls_unwind(struct thread *thread, uint64_t sp)
{
    const struct live_frame *kept = top_frame(thread);
    while (frame_sp(kept) < sp)
        kept--;
    pop_down_to(thread, kept);
}

// The path that a frame's calls are counted under. Past the budget it may not be the frame's own.
static uint32_t calling_path(const struct live_frame *frame)
{
    return frame->row ? row_path(frame->row) : frame->path;
}

static void count_call(struct thread *thread, uint32_t edge, uint32_t caller, uint32_t function)
{
    if (thread->gate_is_closed)
        return;
    if (likely(edge))
        bank_tally(thread, LIVE_TALLY_PATH, edge, 0)->count++;
    else
        bank_tally(thread, LIVE_TALLY_LOOSE_CALL, caller, function)->count++;
}

// A tail call to a function that is already in the chain of tail calls reuses its frame.
static bool reuse_tail_frame(struct thread *thread, uint32_t function, uint64_t sp)
{
    const struct live_frame *reused = nullptr;
    for (const struct live_frame *frame = top_frame(thread); frame_sp(frame) == sp; frame--)
        if (path_function(frame_path(frame)) == function)
            reused = frame;
    if (!reused)
        return false;
    uint32_t caller = calling_path(top_frame(thread));
    uint32_t edge = path_is_unplaced(caller)
                        ? 0
                        : path_child(caller, LIVE_KEY_TAIL_LOOP | function, LIVE_EAGER_PATHS);
    count_call(thread, edge, caller, function);
    pop_down_to(thread, reused);
    return true;
}

static struct live_frame *push(struct thread *thread, uint64_t sp, uint32_t row)
{
    struct live_frame *frame = top_frame(thread) + 1;
    frame->sp = sp;
    frame->row = row;
    thread->hooks.top = (uintptr_t)frame;
    return frame;
}

static void push_timed(struct thread *thread, uint32_t edge, uint32_t path, uint64_t sp)
{
    timing_charge(thread);
    timing_spend(thread);
    struct live_frame *frame = push(thread, sp - 1, path_present_row(path));
    frame->path = path;
    frame->start = thread->stamp;
    frame->outer_timed_depth = thread->stack->timed_depth;
    frame->edge = edge;
    frame->flags = FRAME_TIMED | thread->next_frame_flags;
    thread->next_frame_flags = 0;
    thread->stack->timed_depth = top_depth(thread);
    thread->region = path;
}

// Hands the call over to the hooks from now on, if the table has room for it.
static void enter_untimed(struct thread *thread, uint32_t edge, uint32_t function, uint64_t sp,
                          bool is_leaf)
{
    struct live_frame *caller = top_frame(thread);
    uint32_t row = 0;
    if (!is_leaf) {
        row = edge ? path_row(path_at(edge)->target) : 0;
        if (!row)
            row = path_row(path_unplaced(function));
    }
    if (!caller->row)
        caller->row = path_row(caller->path);
    struct live_slot *slot =
        row || is_leaf ? bank_add_slot(thread, caller->row, function) : nullptr;
    if (slot) {
        slot->callee_row = row;
        slot->calls++;
    } else {
        count_call(thread, edge, calling_path(caller), function);
    }
    if (row) {
        push(thread, sp, row);
    } else if (!is_leaf) {
        uint32_t path = path_for_time(timing_placed_path(thread), function);
        push_timed(thread, path, path, sp);
    }
}

// Frames whose exit was missed end here at the latest.
static void drop_dead_frames(struct thread *thread, uint64_t sp)
{
    struct live_frame *top = top_frame(thread);
    if (unlikely(frame_is_stamped(top) && (top->flags & FRAME_MAY_HAVE_LEFT)) &&
        frame_sp(top) >= sp) {
        top->flags &= ~FRAME_MAY_HAVE_LEFT;
        if (frame_sp(top) > sp || *(uintptr_t *)sp != thread->tail_return_address)
            calls_unwind(thread, frame_sp(top) + 1);
    }
    if (unlikely(frame_sp(top_frame(thread)) < sp))
        fibers_find_stack(thread, sp);
}

void calls_enter(struct thread *thread, uint32_t function, uint64_t sp, bool is_leaf)
{
    drop_dead_frames(thread, sp);
    if (unlikely(thread->stack->awaits_entry))
        fibers_note_entry(thread, function);
    bool has_role = thread->next_frame_flags;
    if (frame_sp(top_frame(thread)) == sp && !has_role && reuse_tail_frame(thread, function, sp))
        return;
    if (unlikely(thread->hooks.top >= thread->hooks.last_frame) && !stack_grow(thread)) {
        count_loss(LIVE_LOSS_CALLS);
        return;
    }
    struct live_slot *slot = bank_find_slot(thread, top_frame(thread)->row, function);
    if (slot && !has_role) {
        slot->calls++;
        if (!is_leaf)
            push(thread, sp, slot->callee_row % (MAPPED_ROWS * LIVE_ROW_BYTES));
        return;
    }
    uint32_t caller = calling_path(top_frame(thread));
    uint32_t edge = path_is_unplaced(caller) ? 0 : path_child(caller, function, LIVE_EAGER_PATHS);
    bool must_time = has_role || process.records_every_call;
    if (!must_time && (!edge || path_at(edge)->is_hot || thread->gate_is_closed ||
                       (path_at(edge)->flags & LIVE_PATH_LATE))) {
        enter_untimed(thread, edge, function, sp, is_leaf);
        return;
    }
    count_call(thread, edge, caller, function);
    uint32_t path =
        edge ? path_at(edge)->target : path_for_time(timing_placed_path(thread), function);
    push_timed(thread, edge ? edge : path, path, sp);
}

void calls_jump_to(struct thread *thread, uint64_t target, uint64_t sp)
{
    switch (modules_classify_target(thread, target)) {
    case TARGET_INSTRUMENTED:
        break;
    case TARGET_FOREIGN:
        calls_unwind(thread, sp + 1);
        break;
    case TARGET_UNRESOLVED:
        timing_stamp_frames(thread, thread->stamp);
        if (frame_sp(top_frame(thread)) != sp)
            break;
        top_frame(thread)->flags |= FRAME_MAY_HAVE_LEFT;
        thread->tail_return_address = *(uintptr_t *)sp;
        thread_see_next_hook(thread);
        break;
    }
}

void calls_change_root(struct thread *thread, uint32_t root)
{
    timing_stamp_frames(thread, thread->stamp);
    struct live_frame *frame = thread->stack->frames;
    frame->path = root;
    frame->row = 0;
    while (++frame <= top_frame(thread)) {
        frame->path = path_for_time(frame[-1].path, path_function(frame->path));
        frame->row = path_present_row(frame->path);
    }
    thread->published_depth = 0;
    timing_enter_region(thread);
}
