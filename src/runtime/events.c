#include "runtime/events.h"

#include "runtime/calls.h"
#include "runtime/fibers.h"
#include "runtime/marks.h"
#include "runtime/system.h"
#include "runtime/thread.h"
#include "runtime/timing.h"

static void exit_function(struct thread *thread, uint64_t sp)
{
    // With the stack pointer above the top frame, this may be another stack altogether.
    if (unlikely(frame_sp(top_frame(thread)) < sp))
        fibers_find_stack(thread, sp);
    calls_unwind(thread, sp + 1);
}

// The leaf that is returning, unless it was timed and so has a frame.
static uint32_t frameless_leaf(const struct thread *thread, uint32_t function, uint64_t sp)
{
    const struct live_frame *top = top_frame(thread);
    return frame_sp(top) == sp && path_function(frame_path(top)) == function ? 0 : function;
}

static void handle(struct thread *thread, struct registers *registers, enum live_hook_event event,
                   uint64_t word, uint64_t sp, uint64_t operand)
{
    uint32_t number = word % LIVE_MAX_FUNCTIONS;
    switch (event) {
    case LIVE_HOOK_ENTRY:
    case LIVE_HOOK_LEAF_ENTRY:
        calls_enter(thread, number, sp, event == LIVE_HOOK_LEAF_ENTRY);
        break;
    case LIVE_HOOK_EXIT:
    case LIVE_HOOK_LEAF_EXIT:
        exit_function(thread, sp);
        break;
    case LIVE_HOOK_METHOD_ENTRY:
        calls_enter(thread, number, operand, false);
        break;
    case LIVE_HOOK_METHOD_EXIT:
        exit_function(thread, operand);
        break;
    case LIVE_HOOK_ROLE:
        marks_handle_role(thread, number, registers);
        break;
    case LIVE_HOOK_TAIL:
        calls_jump_to(thread, operand, sp);
        break;
    case LIVE_HOOK_MAYBE_TAIL:
        if ((uint32_t)(operand - (word >> 32)) - 1 >= number - 1)
            calls_jump_to(thread, operand, sp);
        break;
    case LIVE_HOOK_SWITCH:
    case LIVE_HOOK_SAVING_SWITCH:
        fibers_leap(thread, (struct leap){sp, operand, operand + (uint64_t)(int64_t)(int16_t)number,
                                          event == LIVE_HOOK_SAVING_SWITCH});
        break;
    case LIVE_HOOK_BEFORE_SYSCALL:
        system_before_call(thread, registers, sp);
        break;
    case LIVE_HOOK_AFTER_SYSCALL:
        system_after_call(thread, registers);
        break;
    case LIVE_HOOK_MARK:
        marks_handle(thread, registers);
        break;
    }
}

static __attribute__((noinline)) void handle_in_full(struct registers *registers, uint64_t word,
                                                     uint64_t sp, uint64_t operand)
{
    struct thread *thread = thread_self();
    if (unlikely(!thread->live))
        return;
    enum live_hook_event event = (uint32_t)word / LIVE_MAX_FUNCTIONS;
    uint32_t number = word % LIVE_MAX_FUNCTIONS;
    thread_enter_runtime(thread);
    if (unlikely(live_clock_read(&process.shared->clock).whole != thread->clock.whole))
        timing_handle_clock(thread,
                            event == LIVE_HOOK_LEAF_EXIT ? frameless_leaf(thread, number, sp) : 0);
    bank_make_room(thread);
    handle(thread, registers, event, word, sp, operand);
    // A thread that has ended may already have a successor in its struct.
    if (likely(event != LIVE_HOOK_BEFORE_SYSCALL) || thread == thread_self())
        thread_leave_runtime(thread);
}

static __attribute__((noinline)) void handle_swap(struct registers *registers, uint64_t word,
                                                  uint64_t sp, uint64_t operand)
{
    struct thread *thread = thread_self();
    if (likely(thread->live)) {
        thread_enter_runtime(thread);
        if (live_clock_read(&process.shared->clock).whole == thread->clock.whole &&
            fibers_swap_quickly(thread, sp, operand, operand + (uint64_t)(int64_t)(int16_t)word)) {
            live_store(&thread->live->is_busy, 0);
            return;
        }
    }
    handle_in_full(registers, word, sp, operand);
}

void runtime_event(struct registers *registers, uint64_t word, uint64_t sp, uint64_t operand)
{
    if ((uint32_t)word / LIVE_MAX_FUNCTIONS == LIVE_HOOK_SAVING_SWITCH)
        handle_swap(registers, word, sp, operand);
    else
        handle_in_full(registers, word, sp, operand);
}
