// The program's signal handlers run through a relay. It holds a signal back while the runtime is
// at work, gives the handler a stack of frames of its own, and shows it the program counter that
// it would have seen without weft, so that backtraces and core dumps are true.
#include "runtime/fibers.h"
#include "runtime/linux/linux.h"
#include "runtime/linux/offsets.h"
#include "runtime/modules.h"
#include "runtime/recorder.h"
#include "runtime/stack.h"
#include "runtime/thread.h"
#include "runtime/timing.h"
#include "runtime/waits.h"

#include <asm/sigcontext.h>
#include <asm/siginfo.h>
#include <asm/signal.h>
#include <asm/ucontext.h>

static_assert(offsetof(struct thread, is_busy) == THREAD_IS_BUSY &&
                  offsetof(struct thread, deferred_signals) == THREAD_DEFERRED_SIGNALS &&
                  offsetof(struct thread, clones_under_way) == THREAD_CLONES_UNDER_WAY &&
                  offsetof(struct live_boot, program_entry) == BOOT_PROGRAM_ENTRY &&
                  sizeof(struct registers) == REGISTERS_BYTES &&
                  LIVE_FAR_HOOK_BYTES == FAR_HOOK_BYTES,
              "a stub offset is stale");

enum { SIGNALS = 64, DEFAULT_HANDLER = 0, IGNORING_HANDLER = 1 };

struct action {
    uint64_t handler, flags, restorer, mask;
};

// What the program asked for, where the kernel has the relay instead.
static struct action wanted_actions[SIGNALS + 1];

static bool is_fault(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
}

static uint64_t signal_bit(int signal)
{
    return UINT64_C(1) << (signal - 1);
}

static int64_t set_action(int signal, const struct action *action, struct action *old)
{
    return kernel_call(__NR_rt_sigaction, signal, action, old, sizeof action->mask);
}

static int64_t install_relay(int signal, struct action *old)
{
    struct action action = wanted_actions[signal];
    if (action.handler == DEFAULT_HANDLER)
        action =
            (struct action){.flags = SA_RESTORER | SA_ONSTACK, .restorer = (uint64_t)stub_relay};
    action.handler = (uint64_t)stub_relay;
    action.flags |= SA_SIGINFO;
    return set_action(signal, &action, old);
}

void signals_start(void)
{
    for (int signal = 1; signal <= SIGSEGV; signal++) {
        struct action inherited = {};
        if (is_fault(signal) && set_action(signal, nullptr, &inherited) == 0 &&
            inherited.handler == DEFAULT_HANDLER)
            install_relay(signal, nullptr);
    }
}

// The relay learns that a handler is over from the hook in its restorer, which starts with a jump.
static bool can_relay(int signal, const struct action *action)
{
    if (action->handler <= IGNORING_HANDLER)
        return action->handler == DEFAULT_HANDLER && is_fault(signal);
    if (!(action->flags & SA_RESTORER) || !action->restorer)
        return false;
    uint8_t opcode = *(const uint8_t *)action->restorer;
    return opcode == 0xe9 || opcode == 0xeb;
}

int64_t signals_set_action(const struct thread *thread, const struct registers *registers)
{
    int signal = (int)registers->rdi;
    const struct action *action = (const struct action *)registers->rsi;
    struct action *old = (struct action *)registers->rdx;
    if (signal < 1 || signal > SIGNALS || registers->r10 != sizeof action->mask)
        return kernel_call(__NR_rt_sigaction, signal, action, old, registers->r10);
    struct action previous = wanted_actions[signal];
    int64_t result;
    // A vfork child has actions of its own, but its parent's table.
    if (action && thread->pid == process.pid && can_relay(signal, action)) {
        wanted_actions[signal] = *action;
        result = install_relay(signal, old);
    } else {
        result = set_action(signal, action, old);
    }
    if (result == 0 && old && old->handler == (uint64_t)stub_relay)
        *old = previous;
    return result;
}

// Queues the signal again, to come once the mask in the context lets it.
static void requeue(const struct thread *thread, int signal, const struct siginfo *info)
{
    uint64_t bit = signal_bit(signal);
    kernel_call(__NR_rt_sigprocmask, SIG_BLOCK, &bit, 0, sizeof bit);
    kernel_call(__NR_rt_tgsigqueueinfo, thread->pid, thread->tid, signal, info);
}

static void defer(struct thread *thread, int signal, const struct siginfo *info,
                  struct ucontext *context)
{
    if (wanted_actions[signal].flags & SA_RESETHAND)
        install_relay(signal, nullptr);
    requeue(thread, signal, info);
    context->uc_sigmask |= signal_bit(signal);
    live_or(&thread->deferred_signals, signal_bit(signal));
}

static bool is_between(uint64_t pc, const uint8_t *first, const uint8_t *last)
{
    return pc >= (uint64_t)first && pc <= (uint64_t)last;
}

// Does what is left of a stub whose C code is over, so that the signal lands in the trampoline.
static void finish_stub(struct ucontext *context)
{
    struct sigcontext *machine = &context->uc_mcontext;
    bool is_far = is_between(machine->rip, stub_far_epilogue, stub_far_return);
    if (!is_far && !is_between(machine->rip, stub_near_epilogue, stub_near_return))
        return;
    if (machine->rip != (uint64_t)(is_far ? stub_far_return : stub_near_return)) {
        const struct registers *saved = (const struct registers *)machine->rsp;
        machine->rax = saved->rax, machine->rcx = saved->rcx, machine->rdx = saved->rdx;
        machine->rsi = saved->rsi, machine->rdi = saved->rdi, machine->r8 = saved->r8;
        machine->r9 = saved->r9, machine->r10 = saved->r10, machine->r11 = saved->r11;
        enum { LOW_FLAGS = 0xd5, OVERFLOW_FLAG = 0x800 };
        if (is_far)
            machine->eflags = (machine->eflags & ~(uint64_t)(LOW_FLAGS | OVERFLOW_FLAG)) |
                              (saved->flags >> 8 & LOW_FLAGS) | (saved->flags & 1) * OVERFLOW_FLAG;
        machine->rsp += STUB_FRAME_BYTES;
    }
    machine->rip = *(const uint64_t *)machine->rsp;
    machine->rsp += 8 + (is_far ? FAR_HOOK_BYTES : 0);
}

// The signal may have cut short the release of those held back. The relay releases them instead,
// except those that the handler's mask covers, which come when it returns.
static void take_over_deferred(struct thread *thread, int signal, struct ucontext *context)
{
    const struct action *action = &wanted_actions[signal];
    context->uc_sigmask &= ~thread->deferred_signals;
    live_and(&thread->deferred_signals,
             ~(action->mask | (action->flags & SA_NODEFER ? 0 : signal_bit(signal))));
}

// Whether a trampoline has moved the stack pointer on its way to the runtime.
static bool is_calling_stub(const struct live_area *area, uint64_t pc)
{
    enum { LONGEST_FAR_HOOK = 56 };
    const uint64_t moves_sp = UINT64_C(0x24a48d48) | (uint64_t)-FAR_HOOK_BYTES << 32;
    const uint64_t far_thunk = area->start + LIVE_AREA_THUNKS + LIVE_THUNK_BYTES;
    if (pc < area->start + LIVE_AREA_TRAMPOLINES)
        return true;
    for (uint64_t end = pc; end > pc - LONGEST_FAR_HOOK; end--) {
        uint64_t before;
        __builtin_memcpy(&before, (const void *)(end - 8), sizeof before);
        if (end + (uint64_t)((int64_t)before >> 32) == far_thunk)
            return false;
        if (before == moves_sp)
            return true;
    }
    return false;
}

static bool is_runtime_at_work(const struct thread *thread, const struct live_area *area,
                               uint64_t pc)
{
    if (thread->is_busy)
        return true;
    if (area)
        return is_calling_stub(area, pc);
    return is_between(pc, runtime_code_start, runtime_code_end) &&
           !is_between(pc, stub_relay_epilogue, stub_relay_jump);
}

static void enter_handler(struct thread *thread, const struct ucontext *context, uint64_t true_pc)
{
    struct stack *interrupted = thread->stack;
    timing_charge(thread);
    struct stack *stack = stack_new(timing_placed_path(thread), (uint64_t)context);
    if (!stack)
        return;
    stack->interrupted_wait = interrupted->wait;
    if (interrupted->syscall.is_waiting)
        blocking_end(thread, 0);
    interrupted->syscall.is_waiting = false;
    interrupted->saved_sp = context->uc_mcontext.rsp;
    stack->interrupted = interrupted;
    stack->fiber = interrupted->fiber;
    stack->entry_function = interrupted->entry_function;
    stack->changed_at = thread->stamp;
    stack->true_pc = true_pc;
    stack->shown_pc = context->uc_mcontext.rip;
    stack_change(thread, stack);
    timing_enter_region(thread);
}

static void die(struct thread *thread, int signal, const struct siginfo *info)
{
    set_action(signal, &(struct action){.handler = DEFAULT_HANDLER}, nullptr);
    if (thread->live) {
        recorder_ask(thread, LIVE_REQUEST_ENDING);
        thread_leave_runtime(thread);
    }
    uint64_t bit = signal_bit(signal);
    kernel_call(__NR_rt_sigprocmask, SIG_BLOCK, &bit, 0, sizeof bit);
    kernel_call(__NR_rt_tgsigqueueinfo, kernel_call(__NR_getpid), kernel_call(__NR_gettid), signal,
                info);
}

// Gives the handler to run, or zero to return from the signal at once.
uint64_t signals_relay(int signal, struct siginfo *info, struct ucontext *context)
{
    struct sigcontext *machine = &context->uc_mcontext;
    if (thread_self()->clones_under_way)
        process_adopt_child(machine->rsp);
    struct thread *thread = thread_self();
    finish_stub(context);
    uint64_t handler = wanted_actions[signal].handler, true_pc = machine->rip;
    const struct live_area *area = modules_area_at(true_pc);
    bool is_at_work = is_runtime_at_work(thread, area, true_pc);
    if (is_at_work && thread->live && !(is_fault(signal) && info->si_code > 0)) {
        defer(thread, signal, info, context);
        return 0;
    }
    thread->is_busy = 1;
    take_over_deferred(thread, signal, context);
    if (area && !is_at_work && (thread->live || handler == DEFAULT_HANDLER)) {
        machine->rip = modules_original_pc(area, true_pc);
        if (is_fault(signal) && (uint64_t)info->si_addr == true_pc)
            info->si_addr = (void *)machine->rip;
    }
    if (thread->live) {
        thread_enter_runtime(thread);
        timing_catch_up(thread, 0);
        bank_make_room(thread);
    }
    if (handler == DEFAULT_HANDLER) {
        die(thread, signal, info);
    } else if (thread->live) {
        enter_handler(thread, context, true_pc);
        thread_leave_runtime(thread);
    }
    return handler;
}

static void resume_wait(struct thread *thread, struct wait wait, uint64_t pc)
{
    const uint8_t *code = (const uint8_t *)pc;
    if (!wait.object.kind || !thread->stack->syscall.action || code[0] != 0x0f || code[1] != 0x05)
        return;
    wait.object.flags |= LIVE_WAIT_RESUMED; // The kernel is about to restart the call.
    thread->stack->syscall.is_waiting = wait_begin(thread, wait);
}

void signals_return(struct thread *thread, struct ucontext *context)
{
    const struct stack *stack = thread->stack;
    struct sigcontext *machine = &context->uc_mcontext;
    thread->stack->syscall.action = 0;
    if (!stack->interrupted || stack->start_sp != (uint64_t)context)
        return;
    bool resumes_in_place = machine->rip == stack->shown_pc;
    const struct live_area *area = modules_area_at(stack->true_pc);
    if (resumes_in_place)
        machine->rip = stack->true_pc;
    else if (area)
        machine->rip = modules_resuming_pc(area, stack->true_pc, machine->rip);
    struct wait wait = stack->interrupted_wait;
    stack_leave_handler(thread);
    uint64_t old_sp = thread->stack->saved_sp;
    if (resumes_in_place)
        resume_wait(thread, wait, machine->rip);
    else if (machine->rsp - old_sp + LIVE_PAGE_BYTES > LIVE_PAGE_BYTES) // Not just a few pushes.
        fibers_leap(thread,
                    (struct leap){old_sp, machine->rsp, machine->rsp & ~UINT64_C(15), false});
}
