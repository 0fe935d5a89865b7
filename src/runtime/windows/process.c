// The start and end of processes and threads.
#include "runtime/gate.h"
#include "runtime/heap.h"
#include "runtime/recorder.h"
#include "runtime/stack.h"
#include "runtime/system.h"
#include "runtime/thread.h"
#include "runtime/waits.h"
#include "runtime/windows/windows.h"

__attribute__((section(".bss.boot"))) struct live_boot boot;

static void uncover_loader(void)
{
    uintptr_t code = (uintptr_t)windows_boot.functions[LIVE_LdrInitializeThunk], page = code;
    size_t bytes = sizeof windows_boot.covered_code;
    uint32_t protection;
    nt_call(LIVE_NtProtectVirtualMemory, NT_THIS_PROCESS, &page, &bytes, NT_EXECUTE_READ_WRITE,
            &protection);
    memcpy((void *)code, windows_boot.covered_code, sizeof windows_boot.covered_code);
    nt_call(LIVE_NtProtectVirtualMemory, NT_THIS_PROCESS, &page, &bytes, protection, &protection);
    nt_call(LIVE_NtFlushInstructionCache, NT_THIS_PROCESS, page, bytes);
}

// No TlsAlloc can run yet, so the slots are marked as taken in its own bitmap.
static void reserve_tls_slots(void)
{
    enum { SLOTS = sizeof(struct live_teb_state) / sizeof(void *) };
    ((uint32_t *)&nt_peb()[PEB_TLS_BITS])[1] |= UINT32_MAX << (32 - SLOTS);
}

struct thread *process_adopt_thread(void)
{
    const uintptr_t *teb = nt_teb();
    live_add(&process.thread_count, 1);
    return thread_begin((struct thread_identity){(uint32_t)teb[TEB_THREAD_ID], process.pid,
                                                 boot.parent_pid, process.serial, 0},
                        stack_new(LIVE_PATH_THREAD, teb[TEB_STACK_BASE]));
}

static void begin_process(void)
{
    reserve_tls_slots();
    process_read_settings();
    process.pid = nt_process_id(NT_THIS_PROCESS);
    process.address_space = process.serial = process_new_serial();
    nt_teb_state()->is_in_runtime = true;
    struct thread *thread = process_adopt_thread();
    if (thread->live) {
        thread_enter_runtime(thread);
        loader_start(thread);
        thread_leave_runtime(thread);
    }
    teb_show_thread(thread);
}

void runtime_start(void)
{
    // A parent may start several threads in a process that it created suspended.
    static enum { UNSTARTED, STARTING, STARTED } progress;
    if (!live_replace(&progress, &(typeof(progress)){UNSTARTED}, STARTING)) {
        while (live_load(&progress) != STARTED)
            __builtin_ia32_pause();
        return;
    }
    nt_start();
    uncover_loader();
    if (system_map_shared())
        begin_process();
    live_store(&progress, STARTED);
}

void process_after_create(struct thread *thread, const struct watched_call *call)
{
    enum { STARTS_SUSPENDED = 1 };
    struct live_request *request = &thread->live->request;
    request->descriptor = (int32_t)*(const uintptr_t *)call->arguments[0];
    request->address = call->arguments[2] & STARTS_SUSPENDED;
    recorder_ask(thread, LIVE_REQUEST_CHILD);
}

void process_before_thread_end(struct thread *thread)
{
    uintptr_t *target = &thread->system.current.arguments[0];
    *target = *target ? nt_thread_id(*target) : thread->tid;
    wait_wake(thread, meeting_key(MEET_AT_THREAD_END, *target));
    if (*target != thread->tid)
        return;
    live_add(&process.thread_count, -1);
    thread_end(thread);
}

void process_after_thread_end(struct thread *thread, const struct watched_call *call)
{
    thread->live->request.address = call->arguments[0];
    if (call->arguments[0])
        recorder_ask(thread, LIVE_REQUEST_KILLED);
}

// ExitProcess comes twice: with no handle, to kill the other threads, and with its own once the
// DLLs have been told.
void process_before_end(struct thread *thread)
{
    const uintptr_t *arguments = thread->system.current.arguments;
    if (!arguments[0]) {
        if (process.thread_count > 1)
            recorder_ask(thread, LIVE_REQUEST_KILLING);
    } else if (nt_process_id(arguments[0]) == process.pid) {
        // After a crash the thread is not ended, so that the recording shows where it stood.
        bool has_crashed = live_is_crash_status((uint32_t)arguments[1]);
        if (process.thread_count > 1 || has_crashed)
            recorder_ask(thread, LIVE_REQUEST_ENDING);
        gate_release(thread, process.gate_holders);
        if (!has_crashed)
            thread_end(thread);
    }
}

void process_after_end(struct thread *thread, const struct watched_call *call)
{
    if (call->arguments[0] || process.thread_count == 1)
        return;
    process.thread_count = 1;
    thread->live->request.address = 0;
    recorder_ask(thread, LIVE_REQUEST_KILLED);
}
