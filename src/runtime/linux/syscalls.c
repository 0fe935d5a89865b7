// The hooks around the program's system calls.
#include "live/linux/syscalls.h"
#include "runtime/linux/linux.h"
#include "runtime/modules.h"
#include "runtime/recorder.h"
#include "runtime/system.h"

#include <linux/mman.h>
#include <linux/prctl.h>

// The runtime has made the call, so the program makes a harmless one and is given this result.
static void answer_for_kernel(struct thread *thread, struct registers *registers, int64_t result)
{
    thread->stack->syscall.result = (uint64_t)result;
    registers->rax = __NR_getpid;
}

static bool maps_code(const struct registers *registers)
{
    return (registers->rdx & PROT_EXEC) && (registers->r10 & MAP_TYPE) == MAP_PRIVATE &&
           !(registers->r10 & MAP_ANONYMOUS) &&
           (registers->r10 & MAP_DENYWRITE || registers->r10 & MAP_FIXED);
}

void system_before_call(struct thread *thread, struct registers *registers, uint64_t sp)
{
    unsigned action = live_syscall_action((uint32_t)registers->rax);
    thread->stack->syscall.action = (uint16_t)action;
    switch (action) {
    case LIVE_SYSCALL_IGNORED:
    case LIVE_SYSCALL_MAP:
    case LIVE_SYSCALL_UNMAP:
        break;
    case LIVE_SYSCALL_FUTEX:
        blocking_begin_futex(thread, registers);
        break;
    case LIVE_SYSCALL_CLONE:
        process_before_clone(thread, registers, sp);
        if (registers->rax == __NR_vfork)
            blocking_begin(thread, LIVE_WAIT_CHILD, registers);
        break;
    case LIVE_SYSCALL_EXEC:
        if (!process_before_exec(thread, registers))
            thread->stack->syscall.action = LIVE_SYSCALL_IGNORED;
        break;
    case LIVE_SYSCALL_SIGACTION:
        answer_for_kernel(thread, registers, signals_set_action(thread, registers));
        break;
    case LIVE_SYSCALL_LOCK_MEMORY: // It would otherwise commit all of the sparse shared memory.
        answer_for_kernel(
            thread, registers,
            kernel_call(__NR_mlockall, registers->rdi ? registers->rdi | MCL_ONFAULT : 0));
        break;
    case LIVE_SYSCALL_SANDBOX:
        if (registers->rax == __NR_seccomp ? registers->rdi <= 1 : registers->rdi == PR_SET_SECCOMP)
            process.is_sandboxed = true;
        break;
    case LIVE_SYSCALL_SIGRETURN:
        signals_return(thread, (struct ucontext *)sp);
        break;
    case LIVE_SYSCALL_EXIT_THREAD:
        process_exit_thread(thread);
        break;
    case LIVE_SYSCALL_EXIT_PROCESS:
        process_exit(thread);
        break;
    default:
        blocking_begin(thread, action, registers);
        break;
    }
}

static void announce_code(struct thread *thread, const struct registers *registers)
{
    struct live_request *request = &thread->live->request;
    request->address = registers->rax;
    request->descriptor = (int32_t)registers->r8;
    request->file_offset = registers->r9;
    process_patch(thread, LIVE_REQUEST_CODE_MAPPED);
}

void system_after_call(struct thread *thread, struct registers *registers)
{
    struct syscall_state call = thread->stack->syscall;
    int64_t result = (int64_t)registers->rax;
    if (call.is_waiting)
        blocking_end(thread, result);
    thread->stack->syscall = (struct syscall_state){};
    switch (call.action) {
    case LIVE_SYSCALL_CLONE:
        process_after_clone(thread, result);
        break;
    case LIVE_SYSCALL_EXEC:
        recorder_ask(thread, LIVE_REQUEST_EXEC_FAILED);
        break;
    case LIVE_SYSCALL_MAP:
        if (result >= 0 && maps_code(registers))
            announce_code(thread, registers);
        break;
    case LIVE_SYSCALL_UNMAP:
        if (result == 0)
            modules_forget(thread, registers->rdi,
                           registers->rdi + registers->rsi + LIVE_PAGE_BYTES - 1);
        break;
    case LIVE_SYSCALL_SIGACTION:
    case LIVE_SYSCALL_LOCK_MEMORY:
        registers->rax = call.result;
        break;
    default:
        break;
    }
}
