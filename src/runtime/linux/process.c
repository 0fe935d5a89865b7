// Launch, clone, exec and exit.
#include "runtime/gate.h"
#include "runtime/linux/linux.h"
#include "runtime/modules.h"
#include "runtime/recorder.h"
#include "runtime/stack.h"
#include "runtime/system.h"
#include "runtime/thread.h"
#include "runtime/waits.h"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <asm/signal.h>
#include <asm/stat.h>
#include <linux/auxvec.h>
#include <linux/fcntl.h>
#include <linux/mman.h>
#include <linux/sched.h>
#include <linux/stat.h>

__attribute__((section(".bss.boot"))) struct live_boot boot;

// The kernel zeroes this page in the child of a fork, but not of a vfork.
static alignas(LIVE_PAGE_BYTES) bool is_same_memory[LIVE_PAGE_BYTES];

static uint64_t auxiliary_value(const uint64_t *word, uint64_t type)
{
    word += *word + 2; // The arguments.
    while (*word++)
        ; // The environment.
    for (; *word != AT_NULL; word += 2)
        if (*word == type)
            return word[1];
    return 0;
}

static bool map_shared_memory(void)
{
    int64_t file = kernel_call(__NR_open, boot.shared_memory_path, O_RDWR | O_CLOEXEC);
    uint64_t bytes = LIVE_MAPPED_BYTES(struct live_shared);
    int64_t memory = kernel_call(__NR_mmap, 0, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    kernel_call(__NR_close, file);
    if (memory < 0)
        return false;
    kernel_call(__NR_madvise, memory, bytes, MADV_DONTDUMP);
    process.shared = (struct live_shared *)memory;
    return true;
}

static uint32_t new_process_serial(void)
{
    return live_add(&process.shared->last_process_serial, 1) + 1;
}

static struct thread *begin_process(uint32_t parent_pid, uint64_t cpu_ns, struct stack *stack)
{
    is_same_memory[0] = true;
    process.pid = (uint32_t)kernel_call(__NR_getpid);
    process.address_space = process.serial = new_process_serial();
    process.thread_count = 1;
    process.gate_holders = 0;
    return thread_begin(
        (struct thread_identity){process.pid, process.pid, parent_pid, process.serial, cpu_ns},
        stack);
}

// Half of a patch could crash the program, so edited pages go back to what the file holds. Without
// all of its hooks the runtime may miss a clone, so no child must inherit this thread's state.
bool process_patch(struct thread *thread, enum live_request_kind kind)
{
    const struct live_request *request = &thread->live->request;
    if (modules_patch(thread, kind))
        return true;
    for (unsigned i = 0; request->answer == LIVE_ANSWER_MAP_AREA && i < LIVE_MAX_CODE_RANGES; i++)
        kernel_call(__NR_madvise, request->code[i].start, request->code[i].size, MADV_DONTNEED);
    thread_stop_recording();
    kernel_call(__NR_rt_sigprocmask, SIG_UNBLOCK, &thread->deferred_signals, 0, sizeof(uint64_t));
    return false;
}

void runtime_start(uint64_t sp)
{
    if (!map_shared_memory())
        return;
    process.can_write_gs = auxiliary_value((const uint64_t *)sp, AT_HWCAP2) & HWCAP2_FSGSBASE;
    process.is_gated = process.shared->clock.is_gated;
    process.tick_cycles = process.shared->clock.tick_cycles | 1;
    process.records_every_call = process.shared->records_every_call;
    kernel_call(__NR_madvise, is_same_memory, sizeof is_same_memory, MADV_WIPEONFORK);
    struct thread *thread =
        begin_process(boot.parent_pid, thread_cpu_ns(), stack_new(LIVE_PATH_THREAD, sp));
    if (!thread->live)
        return;
    thread_enter_runtime(thread);
    if (process_patch(thread, LIVE_REQUEST_STARTED) && process.image)
        signals_start();
    thread_leave_runtime(thread);
}

void process_before_clone(struct thread *thread, const struct registers *registers, uint64_t sp)
{
    uint64_t flags = registers->rax == __NR_vfork ? CLONE_VM : 0;
    if (registers->rax == __NR_clone)
        flags = registers->rdi;
    else if (registers->rax == __NR_clone3 && registers->rdi)
        flags = ((const struct clone_args *)registers->rdi)->flags;
    thread->clone_shares_memory = flags & CLONE_VM;
    thread->clone_sp = sp;
    live_add(&thread->clones_under_way, 1);
}

void process_after_clone(struct thread *thread, int64_t result)
{
    // A child in the same memory counts itself off, once it no longer needs the parent's struct.
    if (result < 0 || !thread->clone_shares_memory)
        live_add(&thread->clones_under_way, -1);
}

// A child that goes on in its parent's code goes on with its frames too.
static struct stack *stack_of_child(const struct thread *parent, uint64_t sp)
{
    return sp == parent->clone_sp ? stack_copy(parent) : stack_new(LIVE_PATH_THREAD, sp);
}

static void adopt_forked(struct thread *parent, uint64_t sp)
{
    struct stack *stack = parent->stack;
    stack->depth = top_depth(parent);
    stack->syscall = (struct syscall_state){};
    begin_process(parent->pid, 0, sp == parent->clone_sp ? stack : stack_new(LIVE_PATH_THREAD, sp));
}

static void adopt_in_same_memory(struct thread *parent, uint32_t tid, uint64_t sp)
{
    uint32_t pid = (uint32_t)kernel_call(__NR_getpid);
    if (pid == parent->pid) {
        live_add(&process.thread_count, 1);
        thread_begin((struct thread_identity){tid, pid, 0, parent->process_serial, 0},
                     stack_new(LIVE_PATH_THREAD, sp));
    } else {
        thread_begin((struct thread_identity){tid, pid, parent->pid, new_process_serial(), 0},
                     stack_of_child(parent, sp));
    }
    live_add(&parent->clones_under_way, -1);
}

// A child starts with its parent's GS, and must not run a hook until it has its own.
void process_adopt_child(uint64_t sp)
{
    uint32_t tid = (uint32_t)kernel_call(__NR_gettid);
    if (is_same_memory[0] && tid == thread_self()->tid)
        return;
    uint64_t all = UINT64_MAX, blocked = 0;
    kernel_call(__NR_rt_sigprocmask, SIG_SETMASK, &all, &blocked, sizeof all);
    struct thread *parent = thread_self(); // Unless a signal has just done all this.
    if (!is_same_memory[0])
        adopt_forked(parent, sp);
    else if (parent->live && tid != parent->tid)
        adopt_in_same_memory(parent, tid, sp);
    kernel_call(__NR_rt_sigprocmask, SIG_SETMASK, &blocked, 0, sizeof blocked);
}

bool process_before_exec(struct thread *thread, const struct registers *registers)
{
    bool is_relative = registers->rax == __NR_execveat;
    uint64_t path = is_relative ? registers->rsi : registers->rdi;
    struct stat status = {};
    if (kernel_call(__NR_newfstatat, is_relative ? (int64_t)registers->rdi : AT_FDCWD, path,
                    &status, is_relative ? registers->r8 : 0) < 0)
        return false; // Searching PATH makes many of these.
    bool changes_user = (status.st_mode & S_ISUID) && status.st_uid != kernel_call(__NR_geteuid);
    bool changes_group = (status.st_mode & S_ISGID) && status.st_gid != kernel_call(__NR_getegid);
    thread->live->request.is_privileged =
        changes_user || changes_group ||
        (!process.is_sandboxed && kernel_call(__NR_geteuid) != 0 &&
         kernel_call(__NR_getxattr, path, "security.capability") > 0);
    thread->live->request.address = path;
    system_describe_ending(thread->live);
    return recorder_ask(thread, LIVE_REQUEST_EXEC);
}

static void wait_for_children(struct thread *thread)
{
    enum { PATIENCE = 10000 }; // A child that was killed at birth never counts itself off.
    for (unsigned i = 0; i < PATIENCE && live_load(&thread->clones_under_way); i++)
        kernel_call(__NR_sched_yield);
}

void process_exit_thread(struct thread *thread)
{
    uint64_t handle = 0; // A pthread_t is the address of the thread's TLS.
    if (!process.is_sandboxed && kernel_call(__NR_arch_prctl, ARCH_GET_FS, &handle) == 0)
        wait_wake(thread, wait_key(handle, false));
    if (thread->pid == process.pid)
        live_add(&process.thread_count, -1);
    wait_for_children(thread);
    thread_end(thread);
}

void process_exit(struct thread *thread)
{
    if (thread->pid == process.pid) {
        if (process.thread_count > 1)
            recorder_ask(thread, LIVE_REQUEST_ENDING);
        gate_release(thread, process.gate_holders);
    }
    thread_end(thread);
}
