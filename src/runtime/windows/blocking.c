// System calls that may block: on what, and whether they did.
#include "runtime/calls.h"
#include "runtime/timing.h"
#include "runtime/waits.h"
#include "runtime/windows/windows.h"

// Places of arguments count from 1 here, and 0 means that there is none.
static const struct blocking_call {
    uint8_t kind;
    uint8_t handle, timeout, alertable;
    // A call that has these is first made with no timeout, to see whether it would block.
    uint8_t function, argument_count;
    bool is_judged_by_time; // Windows does not tell whether it blocked.
    bool is_transfer;       // It may go on after the call, and then sets its second argument.
} blocking_calls[LIVE_CALLS] = {
    [LIVE_CALL_WAIT] = {LIVE_WAIT_EVENT, 1, 3, 2, LIVE_NtWaitForSingleObject, 3},
    [LIVE_CALL_WAIT_MANY] = {LIVE_WAIT_MULTIPLE, 0, 5, 4, LIVE_NtWaitForMultipleObjects, 5},
    [LIVE_CALL_TAKE_COMPLETION] = {LIVE_WAIT_COMPLETION_PORT, 1, 5, 0, LIVE_NtRemoveIoCompletion,
                                   5},
    [LIVE_CALL_TAKE_COMPLETIONS] = {LIVE_WAIT_COMPLETION_PORT, 1, 5, 6, LIVE_NtRemoveIoCompletionEx,
                                    6},
    [LIVE_CALL_SIGNAL_AND_WAIT] = {LIVE_WAIT_EVENT, 2, .timeout = 4},
    [LIVE_CALL_WAIT_FOR_ALERT] = {LIVE_WAIT_ADDRESS, .timeout = 2},
    [LIVE_CALL_WAIT_FOR_KEY] = {LIVE_WAIT_ADDRESS, .timeout = 4},
    [LIVE_CALL_WAIT_FOR_WORK] = {LIVE_WAIT_COMPLETION_PORT, 1, .is_judged_by_time = true},
    [LIVE_CALL_SLEEP] = {LIVE_WAIT_SLEEP, .timeout = 2},
    [LIVE_CALL_READ] = {LIVE_WAIT_READ, 1, .is_judged_by_time = true, .is_transfer = true},
    [LIVE_CALL_WRITE] = {LIVE_WAIT_WRITE, 1, .is_judged_by_time = true, .is_transfer = true},
    [LIVE_CALL_CONTROL_DEVICE] = {LIVE_WAIT_DEVICE, 1, .is_judged_by_time = true,
                                  .is_transfer = true},
    [LIVE_CALL_LOCK_FILE] = {LIVE_WAIT_FILE_LOCK, 1, .is_judged_by_time = true,
                             .is_transfer = true},
    [LIVE_CALL_FLUSH] = {LIVE_WAIT_DISK, 1, .is_judged_by_time = true},
    [LIVE_CALL_ASK_PORT] = {LIVE_WAIT_IPC, .is_judged_by_time = true},
    [LIVE_CALL_GET_MESSAGE] = {LIVE_WAIT_MESSAGE, .is_judged_by_time = true},
    [LIVE_CALL_WAIT_FOR_MESSAGE] = {LIVE_WAIT_MESSAGE, .is_judged_by_time = true},
    [LIVE_CALL_WAIT_FOR_MESSAGE_OR_MANY] = {LIVE_WAIT_MESSAGE, .is_judged_by_time = true},
};

// The lock that an address is part of, going by the locking function that was entered last.
static struct live_object lock_at(uintptr_t address)
{
    const struct live_teb_state *teb = nt_teb_state();
    uintptr_t lock = (uintptr_t)teb->lock_arguments[0];
    size_t words = teb->lock_kind == LIVE_WAIT_CRITICAL_SECTION ? 5 : 1;
    // Windows names a condition's wait by the lock that it released.
    bool is_its_own = address - lock < words * sizeof(void *) ||
                      (teb->lock_kind == LIVE_WAIT_CONDITION && address == teb->lock_arguments[1]);
    return teb->lock_kind && is_its_own ? wait_object(teb->lock_kind, lock)
                                        : wait_object(LIVE_WAIT_ADDRESS, address);
}

// Of the locks, only InitOnce waits for a key, and that is an address on the waiter's stack.
static struct live_object key_object(uintptr_t key)
{
    const struct live_teb_state *teb = nt_teb_state();
    return lock_at(teb->lock_kind == LIVE_WAIT_ONCE ? (uintptr_t)teb->lock_arguments[0] : key);
}

// As far as it is known without asking Windows.
static struct wait describe(struct thread *thread, const struct registers *registers)
{
    const struct watched_call *call = &thread->system.current;
    const struct blocking_call *facts = &blocking_calls[call->call];
    uintptr_t handle = facts->handle ? call_argument(registers, facts->handle - 1U) : 0;
    switch (call->call) {
    case LIVE_CALL_WAIT_FOR_ALERT:
        return (struct wait){
            lock_at(call->arguments[0] ? call->arguments[0] : thread->system.awaited_address),
            meeting_key(MEET_AT_ALERT, thread->tid)};
    case LIVE_CALL_WAIT_FOR_KEY:
        return (struct wait){key_object(call->arguments[1]),
                             meeting_key(MEET_AT_OBJECT, call->arguments[1])};
    case LIVE_CALL_SIGNAL_AND_WAIT:
        return wakes_wait_for_handle(thread, handle);
    case LIVE_CALL_WAIT_FOR_MESSAGE:
        return (struct wait){{.kind = facts->kind}, meeting_key(MEET_AT_QUEUE, thread->tid)};
    default:
        return (struct wait){handle ? wait_object(facts->kind, handle)
                                    : (struct live_object){.kind = facts->kind},
                             facts->function ? meeting_key(MEET_AT_OBJECT, handle) : 0};
    }
}

static void begin(struct thread *thread, struct wait wait)
{
    struct syscall_state *state = &thread->stack->syscall;
    state->action = state->is_waiting = wait_begin(thread, wait);
    thread_see_next_hook(thread);
}

static void end(struct thread *thread, enum wait_outcome outcome)
{
    wait_end(thread, outcome);
    thread->stack->syscall = (struct syscall_state){};
}

// If the call need not block, this makes it, and has the hook return to the caller with the result.
static bool finish_at_once(struct thread *thread, struct registers *registers)
{
    const struct blocking_call *facts = &blocking_calls[thread->system.current.call];
    uintptr_t arguments[NT_MAX_ARGUMENTS] = {};
    int64_t no_time = 0;
    for (unsigned i = 0; i < facts->argument_count; i++)
        arguments[i] = i + 1 == facts->timeout     ? (uintptr_t)&no_time
                       : i + 1 == facts->alertable ? false
                                                   : call_argument(registers, i);
    int32_t result = nt_call_with(facts->function, arguments);
    if (result == NT_TIMEOUT)
        return false;
    end(thread, WAIT_DID_NOT_BLOCK);
    calls_unwind(thread, thread->system.current.sp + 1);
    registers->rax = (uint32_t)result;
    ((struct stub_frame *)registers)->return_address =
        (uintptr_t)stub_returns[facts->argument_count];
    return true;
}

// The kind of a handle costs a system call, so it is asked only of a wait that is sure to block.
static void identify_handle(struct thread *thread, uintptr_t handle)
{
    struct wait wait = wakes_wait_for_handle(thread, handle);
    if (!bank_retract_event(thread, LIVE_EVENT_WAIT_BEGIN))
        return;
    bank_event(thread, LIVE_EVENT_WAIT_BEGIN, timing_placed_path(thread))->object = wait.object;
    thread->stack->wait = wait;
}

void blocking_begin(struct thread *thread, struct registers *registers)
{
    const struct watched_call *call = &thread->system.current;
    const struct blocking_call *facts = &blocking_calls[call->call];
    const int64_t *timeout =
        facts->timeout ? (const int64_t *)call_argument(registers, facts->timeout - 1U) : nullptr;
    if (timeout && !*timeout)
        return;
    struct wait wait = describe(thread, registers);
    wait.object.flags = facts->is_judged_by_time ? LIVE_WAIT_MAY_NOT_BLOCK : 0;
    begin(thread, wait);
    if (!thread->stack->syscall.is_waiting || !facts->function || finish_at_once(thread, registers))
        return;
    if (call->call == LIVE_CALL_WAIT)
        identify_handle(thread, call->arguments[0]);
    else if (call->call == LIVE_CALL_WAIT_MANY && (uint32_t)call->arguments[0] == 1)
        identify_handle(thread, *(const uintptr_t *)call->arguments[1]);
}

static bool is_on_disk(uintptr_t file)
{
    enum { DEVICE_INFORMATION = 4, DISK = 7, DISK_FILE_SYSTEM };
    uintptr_t status[2];
    uint32_t device[2] = {};
    nt_call(LIVE_NtQueryVolumeInformationFile, file, status, device, sizeof device,
            DEVICE_INFORMATION);
    return device[0] == DISK || device[0] == DISK_FILE_SYSTEM;
}

// Copying from the cache of a disk takes long without blocking.
static bool took_long(const struct watched_call *call)
{
    enum { BLOCKED_TICKS = 5, BLOCKED_TICKS_ON_DISK = 100 };
    uint64_t time = time_between(call->start, live_cycles());
    bool copies = call->call == LIVE_CALL_READ || call->call == LIVE_CALL_WRITE;
    return time >= BLOCKED_TICKS_ON_DISK * process.tick_cycles ||
           (time >= BLOCKED_TICKS * process.tick_cycles &&
            !(copies && is_on_disk(call->arguments[0])));
}

static enum wait_outcome judge(struct thread *thread, int32_t result)
{
    enum { EARLY_TICKS = 10 }; // A waker is noted before its call, which may take this long.
    const struct watched_call *call = &thread->system.current;
    struct wait *wait = &thread->stack->wait;
    if (blocking_calls[call->call].is_judged_by_time && !(wait->object.flags & LIVE_WAIT_RESUMED) &&
        !took_long(call))
        return WAIT_DID_NOT_BLOCK;
    wait->wake_key = wakes_find_key(thread, call, result);
    uint64_t woken = wait_last_wake(wait->wake_key);
    return woken + EARLY_TICKS * process.tick_cycles >= call->start ||
                   call->call == LIVE_CALL_WAIT_FOR_ALERT
               ? WAIT_WOKEN
               : WAIT_TIMED_OUT;
}

void blocking_end(struct thread *thread, int32_t result)
{
    struct system_thread *system = &thread->system;
    const struct watched_call *call = &system->current;
    const struct blocking_call *facts = &blocking_calls[call->call];
    if (facts->is_transfer && result == NT_PENDING) {
        system->transfer = wait_object(facts->kind, call->arguments[0]);
        system->transfer_signal = call->arguments[call->arguments[1] ? 1 : 0];
    } else if (call->arguments[0] == system->transfer_signal) {
        system->transfer_signal = 0;
    }
    if (thread->stack->syscall.is_waiting)
        end(thread, facts->is_transfer && result == NT_PENDING ? WAIT_DID_NOT_BLOCK
                                                               : judge(thread, result));
    else if (call->call == LIVE_CALL_WAIT_MANY &&
             thread->stack->wait.object.flags & LIVE_WAIT_TAKES_INNER_WAKER)
        thread->stack->wait.wake_key = wakes_find_key(thread, call, result);
}

static void drop_dead_waits(struct system_thread *system, uintptr_t sp)
{
    while (system->interrupted_count &&
           system->interrupted[system->interrupted_count - 1].call.sp <= sp)
        system->interrupted_count--;
}

void blocking_interrupt(struct thread *thread)
{
    struct system_thread *system = &thread->system;
    struct wait wait = thread->stack->wait;
    bool has_blocked = wait.object.flags != LIVE_WAIT_MAY_NOT_BLOCK || took_long(&system->current);
    if (has_blocked)
        wait.object.flags |= LIVE_WAIT_RESUMED;
    end(thread, has_blocked ? WAIT_TIMED_OUT : WAIT_DID_NOT_BLOCK);
    drop_dead_waits(system, system->current.sp);
    // Only the message calls go on after a callback. An APC ends its wait.
    if (wait.object.kind == LIVE_WAIT_MESSAGE && system->interrupted_count < MAX_INTERRUPTED_WAITS)
        system->interrupted[system->interrupted_count++] = (struct interrupted_wait){
            system->current, wait.object, wait.wake_key, thread->stack, top_depth(thread)};
}

// The callback may have come from some other call, inside uninstrumented code. Then the next hook
// interrupts the wait again.
void blocking_resume(struct thread *thread)
{
    struct system_thread *system = &thread->system;
    drop_dead_waits(system, system->hooked_sp);
    if (!system->interrupted_count)
        return;
    const struct interrupted_wait *last = &system->interrupted[system->interrupted_count - 1];
    if (last->stack != thread->stack || last->depth != top_depth(thread))
        return;
    system->interrupted_count--;
    system->current = last->call;
    system->current.start = live_cycles();
    begin(thread, (struct wait){last->object, last->wake_key});
}
