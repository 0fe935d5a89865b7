// The way in from hooks, and the functions of Windows that are watched.
#include "runtime/adapters.h"
#include "runtime/calls.h"
#include "runtime/directory.h"
#include "runtime/events.h"
#include "runtime/fibers.h"
#include "runtime/system.h"
#include "runtime/thread.h"
#include "runtime/timing.h"
#include "runtime/waits.h"
#include "runtime/windows/offsets.h"
#include "runtime/windows/windows.h"

static_assert(LIVE_TEB_STATE(sizeof(void *)) + offsetof(struct live_teb_state, event) ==
                      TEB_EVENT &&
                  sizeof(struct registers) == REGISTERS_BYTES &&
                  LIVE_HOOK_BEFORE_SYSCALL * LIVE_MAX_FUNCTIONS + LIVE_CALL_MODULES_LOADED ==
                      MODULES_LOADED_EVENT &&
                  NT_MAX_ARGUMENTS == CALL_OUT_ARGUMENTS && LIVE_LdrInitializeThunk == 0,
              "a stub offset is stale");

void system_bind_thread(struct thread *thread)
{
    struct live_teb_state *teb = nt_teb_state();
    teb->thread = (uintptr_t)thread;
    teb->tail_targets = (uintptr_t)thread->hooks.tail_targets;
    teb->top = thread->hooks.top;
    if (thread->live)
        thread->live->hook_state_address = (uintptr_t)teb;
}

void teb_show_thread(const struct thread *thread)
{
    struct live_teb_state *teb = nt_teb_state();
    teb->top = thread->hooks.top;
    teb->last_frame = thread->hooks.last_frame;
    teb->slots = thread->hooks.slots;
    teb->seen_clock = thread->hooks.seen_clock;
    teb->running = thread->hooks.running;
    teb->is_in_runtime = false;
}

// A call that was waiting has run the program's code: a window procedure, or an APC.
static void notice_callback(struct thread *thread)
{
    thread_enter_runtime(thread);
    timing_catch_up(thread, 0);
    bank_make_room(thread);
    blocking_interrupt(thread);
}

void windows_event(struct stub_frame *frame)
{
    struct live_teb_state *teb = nt_teb_state();
    if (unlikely(teb->is_in_runtime))
        return;
    teb->is_in_runtime = true;
    teb->seen_clock = 0; // The clock is never 0, so no hook counts what the runtime calls.
    uint64_t word = teb->event;
    uintptr_t operand = (uintptr_t)teb->operand, sp = (uintptr_t)(frame + 1);
    struct thread *thread = likely(teb->thread) ? thread_self() : process_adopt_thread();
    if (likely(thread->live)) {
        thread->hooks.top = teb->top;
        thread->system.hooked_call = word % LIVE_MAX_FUNCTIONS;
        thread->system.hooked_sp = sp;
        if (unlikely(thread->stack->syscall.is_waiting) &&
            (uint32_t)word / LIVE_MAX_FUNCTIONS != LIVE_HOOK_AFTER_SYSCALL)
            notice_callback(thread);
        runtime_event(&frame->registers, word, sp, operand);
    }
    teb_show_thread(thread_self());
}

// Control is about to go on from a CONTEXT: after an exception, a longjmp or an APC.
static void continue_from(struct thread *thread, const uint8_t *context)
{
    enum { IS_64 = sizeof(void *) == 8, HAS_STACK_POINTER = 1 };
    enum { FLAGS_OFFSET = IS_64 ? 0x30 : 0, SP_OFFSET = IS_64 ? 0x98 : 0xc4 };
    if (!context || !(context[FLAGS_OFFSET] & HAS_STACK_POINTER))
        return;
    uintptr_t sp = *(const uintptr_t *)(context + SP_OFFSET);
    if (frame_sp(top_frame(thread)) < sp)
        fibers_find_stack(thread, sp);
}

// A 32-bit handler runs below the frames that it has ended. It names the frame that catches by a
// record inside that frame.
static void unwind_to(struct thread *thread, uintptr_t record)
{
    if (IS_32_BIT && record < nt_teb()[TEB_STACK_BASE])
        calls_unwind(thread, record);
}

// Destructors and `finally` blocks run on top of the frames that the exception has already left.
static void clean_up_at(struct thread *thread, const uint32_t *exception, uintptr_t frame)
{
    enum { FLAGS = 1, IS_UNWINDING = 6 };
    if (!IS_32_BIT && exception && exception[FLAGS] & IS_UNWINDING)
        calls_unwind(thread, frame);
}

static void forget_fiber(struct thread *thread, const uintptr_t *fiber)
{
    enum { STACK_BASE = 2, FIRST_FRAME_BYTES = 2 * LIVE_PAGE_BYTES };
    struct stack *stack =
        fiber ? directory_find_started(fiber[STACK_BASE] - FIRST_FRAME_BYTES, fiber[STACK_BASE])
              : nullptr;
    if (stack)
        fibers_retire(thread, stack);
}

void system_before_call(struct thread *thread, struct registers *registers, uint64_t sp)
{
    enum live_call call = thread->system.hooked_call;
    uintptr_t first = call_argument(registers, 0), second = call_argument(registers, 1);
    if (call >= LIVE_FIRST_RETURNING_CALL)
        thread->system.current = (struct watched_call){
            call, (uintptr_t)sp, {first, second, call_argument(registers, 2)}, live_cycles()};
    switch (call) {
    case LIVE_CALL_MODULES_LOADED:
        loader_announce(thread);
        break;
    case LIVE_CALL_UNMAP:
        if (first == NT_THIS_PROCESS)
            loader_before_unmap(thread, second);
        break;
    case LIVE_CALL_CONTINUE:
        continue_from(thread, (const uint8_t *)first);
        break;
    case LIVE_CALL_UNWIND:
        unwind_to(thread, first);
        break;
    case LIVE_CALL_HANDLE_EXCEPTION:
        clean_up_at(thread, (const uint32_t *)first, second);
        break;
    case LIVE_CALL_END_CALLBACK:
        blocking_resume(thread);
        break;
    case LIVE_CALL_DELETE_FIBER:
        forget_fiber(thread, (const uintptr_t *)first);
        break;
    case LIVE_CALL_RENEW_OBJECT:
        wait_renew_object(first);
        break;
    case LIVE_CALL_NOTE_ADDRESS:
        thread->system.awaited_address = first;
        break;
    case LIVE_CALL_READ_VARIABLE:
        adapters_watch_variable(thread, (const char *)first, first);
        break;
    case LIVE_CALL_READ_WIDE_VARIABLE:
        environment_watch_wide(thread, (const uint16_t *)first);
        break;
    case LIVE_CALL_MAP:
        break;
    case LIVE_CALL_CREATE_PROCESS:
        thread->system.current.arguments[2] = call_argument(registers, 7); // The thread's flags.
        break;
    case LIVE_CALL_END_THREAD:
        process_before_thread_end(thread);
        break;
    case LIVE_CALL_END_PROCESS:
        process_before_end(thread);
        break;
    default:
        wakes_note(thread, call, registers);
        if (call >= LIVE_FIRST_BLOCKING_CALL)
            blocking_begin(thread, registers);
        break;
    }
}

void system_after_call(struct thread *thread, struct registers *registers)
{
    struct watched_call *call = &thread->system.current;
    int32_t result = (int32_t)registers->rax;
    if (call->call != thread->system.hooked_call || call->sp != thread->system.hooked_sp)
        return;
    if (call->call >= LIVE_FIRST_BLOCKING_CALL)
        blocking_end(thread, result);
    else if (result >= 0 && call->call == LIVE_CALL_MAP)
        loader_after_map(call);
    else if (result >= 0 && call->call == LIVE_CALL_CREATE_PROCESS)
        process_after_create(thread, call);
    else if (result >= 0 && call->call == LIVE_CALL_END_THREAD)
        process_after_thread_end(thread, call);
    else if (result >= 0)
        process_after_end(thread, call);
    call->call = LIVE_CALL_NONE;
}
