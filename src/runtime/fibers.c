#include "runtime/fibers.h"

#include "runtime/calls.h"
#include "runtime/directory.h"
#include "runtime/stack.h"
#include "runtime/timing.h"
#include "runtime/waits.h"

static struct live_tally *fiber_tally(struct thread *thread, uint32_t resumer)
{
    return bank_tally(thread, LIVE_TALLY_FIBER, resumer, thread->stack->entry_function);
}

void fibers_note_entry(struct thread *thread, uint32_t function)
{
    struct stack *stack = thread->stack;
    stack->awaits_entry = false;
    stack->entry_function = function;
    struct live_tally *tally = fiber_tally(thread, stack->first_resumer);
    tally->fibers_begun += !thread->gate_is_closed;
    tally->count += !thread->gate_is_closed;
}

// Switches read the real clock while the ration lasts. After that, ticks share out their time.
static bool charge_before_switch(struct thread *thread)
{
    bool is_timed =
        !timing_overdraft(thread) || thread->stack->wait.object.kind || process.records_every_call;
    if (is_timed || thread->region != LIVE_REGION_OF_SWITCHES)
        timing_charge(thread);
    if (is_timed)
        timing_spend(thread);
    return is_timed;
}

static inline bool deserves_span(const struct thread *thread)
{
    return thread->stack->fiber &&
           thread->stamp - thread->stack->changed_at >= LIVE_TIMELINE_TICKS * process.tick_cycles;
}

// Another thread may resume the stack from here on.
static inline void put_aside(struct thread *thread, uint64_t sp)
{
    struct stack *stack = thread->stack, **hint = directory_hint(sp);
    stack->depth = top_depth(thread);
    stack->saved_sp = sp;
    stack->changed_at = thread->stamp;
    if (*hint != stack) // Threads share the line, so it is seldom written.
        *hint = stack;
    live_store(&stack->is_suspended, true);
}

static inline void take_up(struct thread *thread, struct stack *stack, uint32_t resumer)
{
    uint64_t suspended = time_between(stack->changed_at, thread->stamp);
    stack->is_suspended = false;
    stack->idle += suspended;
    stack->changed_at = thread->stamp;
    stack_mount(thread, stack);
    if (stack->fiber && likely(!stack->awaits_entry && !thread->gate_is_closed)) {
        uint64_t captured = time_between(process.shared->clock.capture_start, thread->stamp);
        struct live_tally *tally = fiber_tally(thread, resumer);
        tally->count++;
        tally->suspended += suspended < captured ? suspended : captured;
    }
}

static void suspend(struct thread *thread, struct leap leap)
{
    struct stack *stack = thread->stack;
    stack->is_parked = stack->wait.object.kind;
    if (unlikely(stack->is_parked))
        bank_event(thread, LIVE_EVENT_WAIT_PARK, 0);
    if (deserves_span(thread) || (stack->fiber && process.records_every_call))
        bank_event(thread, LIVE_EVENT_FIBER_RUN, stack->entry_function)->start = stack->changed_at;
    stack->left_by_jump = !leap.saves_old_stack;
    directory_list(stack, leap.from_sp);
    put_aside(thread, leap.from_sp);
}

static void resume(struct thread *thread, struct stack *stack, uint32_t resumer)
{
    take_up(thread, stack, resumer);
    if (stack->awaits_entry) {
        stack->first_resumer = resumer;
        thread_see_next_hook(thread);
    }
    if (unlikely(stack->is_parked))
        bank_event(thread, LIVE_EVENT_WAIT_UNPARK, 0);
    stack->is_parked = false;
    wait_set_charge_mode(thread);
}

// A fiber that jumps away after its entry function has returned is over.
static bool has_finished(const struct thread *thread, struct leap leap)
{
    const struct stack *stack = thread->stack;
    return !leap.saves_old_stack && stack->entry_function && !stack->interrupted &&
           (!top_depth(thread) ||
            path_function(frame_path(&stack->frames[1])) != stack->entry_function);
}

static void switch_to(struct thread *thread, struct stack *next, struct leap leap)
{
    struct stack *old = thread->stack;
    bool is_timed = charge_before_switch(thread), is_over = has_finished(thread, leap);
    uint32_t resumer = frame_path(top_frame(thread));
    if (unlikely(thread->stack->awaits_entry))
        fibers_note_entry(thread, 0);
    suspend(thread, leap);
    resume(thread, next, resumer);
    if (is_timed)
        timing_enter_region(thread);
    else
        thread->region = LIVE_REGION_OF_SWITCHES;
    if (frame_sp(top_frame(thread)) < leap.final_sp)
        calls_unwind(thread, leap.final_sp);
    if (is_over)
        fibers_retire(thread, old);
}

void fibers_retire(struct thread *thread, struct stack *stack)
{
    if (!live_exchange(&stack->is_suspended, false))
        return;
    struct stack *running = thread->stack;
    uint32_t region = thread->region;
    directory_remove(stack);
    // Its frames ended when it last ran, so they have no duration to report.
    for (uint32_t depth = 1; depth <= stack->depth; depth++) {
        stack->frames[depth].start = UINT64_MAX;
        stack->frames[depth].flags &= ~FRAME_TIMED;
    }
    stack_change(thread, stack);
    stack_finish(thread);
    stack_mount(thread, running);
    thread->region = region;
    wait_set_charge_mode(thread);
    stack_free(stack);
}

static struct stack *begin_fiber(struct thread *thread, uint64_t sp)
{
    struct stack *replaced = directory_find_replaced(sp);
    if (replaced)
        fibers_retire(thread, replaced);
    struct stack *stack = stack_new(LIVE_PATH_FIBER, sp);
    if (!stack) {
        count_loss(LIVE_LOSS_FIBERS);
        return nullptr;
    }
    stack->fiber = live_add(&process.shared->last_fiber, 1) + 1;
    stack->awaits_entry = true;
    stack->changed_at = thread->stamp;
    process.has_fibers = true;
    return stack;
}

// The thread's stack, or one that a signal handler on it interrupted, if `sp` is in its live part.
static struct stack *running_stack_around(const struct thread *thread, uint64_t low, uint64_t sp)
{
    for (struct stack *stack = thread->stack; stack; stack = stack->interrupted) {
        if (low <= sp && sp <= (stack->interrupted ? stack->start_sp : stack_high_sp(stack)))
            return stack;
        low = stack->interrupted ? stack->interrupted->saved_sp : 0;
    }
    return nullptr;
}

static void land(struct thread *thread, const struct stack *stack, uint64_t sp)
{
    while (thread->stack != stack)
        stack_leave_handler(thread);
    if (stack->syscall.action) // A cancelled thread never comes back from its system call.
        wait_abandon_syscall(thread);
    calls_unwind(thread, sp);
}

// Whether a frame that would end was called from just about `sp`. If none was, the leap may be
// to a fiber that lives inside one of this stack's frames.
static bool lands_at_call(const struct thread *thread, uint64_t sp)
{
    const struct live_frame *frame = top_frame(thread);
    while (frame_sp(frame) + 64 < sp)
        frame--;
    return frame_sp(frame) < sp;
}

static struct stack *find_suspended(struct leap leap, bool is_landing)
{
    struct stack *stack = directory_find_saved(leap.to_sp);
    if (stack || !is_landing)
        return stack;
    stack = directory_find_around(leap.to_sp);
    if (!stack || stack->start_sp == leap.to_sp)
        return nullptr;
    // A swap goes back to where a swap left. Elsewhere, it starts a fiber inside that stack.
    return !leap.saves_old_stack || stack->left_by_jump ? stack : nullptr;
}

__attribute__((flatten)) bool fibers_swap_quickly(struct thread *thread, uint64_t from_sp,
                                                  uint64_t to_sp, uint64_t final_sp)
{
    struct stack *old = thread->stack, *next = *directory_hint(to_sp);
    if (thread->region != LIVE_REGION_OF_SWITCHES || !timing_overdraft(thread) ||
        thread->charge_mode != CHARGE_REGION || !next || !stack_was_saved_at(next, to_sp) ||
        next->is_parked || old->awaits_entry || deserves_span(thread) ||
        !directory_is_listed(old, from_sp))
        return false;
    uint32_t depth = next->depth;
    for (; next->frames[depth].sp < final_sp; depth--)
        if (frame_is_stamped(&next->frames[depth]))
            return false;
    next->depth = depth;
    uint32_t resumer = frame_path(top_frame(thread));
    old->left_by_jump = false;
    put_aside(thread, from_sp);
    take_up(thread, next, resumer);
    struct live_position *position = &thread->bank->position;
    position->path = frame_path(top_frame(thread));
    position->fiber = next->fiber;
    position->fiber_entry = next->entry_function;
    position->fiber_since = thread->stamp;
    position->open_call_count = 0;
    return true;
}

void fibers_leap(struct thread *thread, struct leap leap)
{
    struct stack *next = *directory_hint(leap.to_sp);
    if (leap.saves_old_stack && next && stack_was_saved_at(next, leap.to_sp)) {
        switch_to(thread, next, leap);
        return;
    }
    // After a call the stack is aligned. At the start of a function it is 8 bytes off.
    // 32-bit code keeps no alignment to tell them apart by.
    bool is_landing = IS_32_BIT || leap.final_sp % 16 == 0;
    struct stack *own = is_landing && !leap.saves_old_stack
                            ? running_stack_around(thread, leap.from_sp, leap.to_sp)
                            : nullptr;
    bool is_plain =
        !process.has_fibers || (own == thread->stack && lands_at_call(thread, leap.final_sp));
    next = is_plain ? nullptr : find_suspended(leap, is_landing);
    if (own && (!next || next->start_sp > own->start_sp)) {
        // A C library's longjmp drops a return address, and lands with setjmp's two arguments still
        // pushed. A frame that has ended may lie where they do.
        bool has_arguments = IS_32_BIT && leap.final_sp - leap.to_sp == 4;
        land(thread, own, leap.final_sp + (has_arguments ? 8 : 0));
        return;
    }
    if (!next && leap.saves_old_stack && leap.to_sp - leap.from_sp <= 16) {
        calls_unwind(thread, leap.final_sp); // It switched to itself.
        return;
    }
    if (!next)
        next = begin_fiber(thread, leap.to_sp);
    if (next)
        switch_to(thread, next, leap);
}

void fibers_find_stack(struct thread *thread, uint64_t sp)
{
    uint64_t low = frame_sp(top_frame(thread));
    struct stack *own = running_stack_around(thread, low, sp);
    struct stack *next = own || !process.has_fibers ? nullptr : directory_find_around(sp);
    if (next)
        switch_to(thread, next, (struct leap){low, sp, sp, false});
    else
        land(thread, own ? own : thread->stack, sp);
}
