// Looking into the program's processes.
#include "os/clock.h"
#include "record/windows/windows.h"

#include <tlhelp32.h>

struct host_process *process_from_handle(HANDLE handle)
{
    BOOL is_32_bit;
    if (!handle)
        return nullptr;
    struct host_process *process = memory_zeroed(1, sizeof *process);
    process->handle = handle;
    process->pid = GetProcessId(handle);
    process->is_32_bit = IsWow64Process(handle, &is_32_bit) && is_32_bit;
    return process;
}

HANDLE process_take_handle(HANDLE process, uint64_t its_handle)
{
    HANDLE copy;
    return DuplicateHandle(process, (HANDLE)its_handle, GetCurrentProcess(), &copy, 0, FALSE,
                           DUPLICATE_SAME_ACCESS)
               ? copy
               : nullptr;
}

struct host_process *host_process_open(const struct live_thread *thread, uint64_t identity)
{
    const DWORD access = PROCESS_VM_OPERATION | PROCESS_VM_READ | PROCESS_VM_WRITE |
                         PROCESS_QUERY_INFORMATION | PROCESS_DUP_HANDLE | SYNCHRONIZE;
    struct host_process *process = process_from_handle(OpenProcess(access, FALSE, thread->pid));
    uint64_t found;
    if (host_process_read(process, thread->boot_address, &found, sizeof found) && found == identity)
        return process;
    host_process_close(process);
    return nullptr;
}

void host_process_close(struct host_process *process)
{
    if (process)
        CloseHandle(process->handle);
    free(process);
}

bool host_process_read(struct host_process *process, uint64_t address, void *bytes, size_t size)
{
    return process && ReadProcessMemory(process->handle, (void *)address, bytes, size, nullptr);
}

static bool write_region(HANDLE process, const MEMORY_BASIC_INFORMATION *region, void *address,
                         struct span bytes)
{
    DWORD protection;
    bool is_writable = region->Protect & (PAGE_READWRITE | PAGE_EXECUTE_READWRITE);
    if (!is_writable &&
        !VirtualProtectEx(process, address, bytes.size, PAGE_EXECUTE_READWRITE, &protection))
        return false;
    bool is_written = WriteProcessMemory(process, address, bytes.data, bytes.size, nullptr);
    if (!is_writable)
        VirtualProtectEx(process, address, bytes.size, protection, &protection);
    return is_written && FlushInstructionCache(process, address, bytes.size);
}

bool host_process_write(struct host_process *process, uint64_t address, struct span bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        MEMORY_BASIC_INFORMATION region;
        uint8_t *next = (uint8_t *)address + done;
        if (!VirtualQueryEx(process->handle, next, &region, sizeof region))
            return false;
        size_t size = min_u64(bytes.size - done,
                              (size_t)((uint8_t *)region.BaseAddress + region.RegionSize - next));
        if (!write_region(process->handle, &region, next, span_slice(bytes, done, size)))
            return false;
        done += size;
    }
    return true;
}

const bool host_can_pause_processes = true;

static bool is_paused(const struct host_process *process, DWORD tid)
{
    vec_each (thread, &process->paused_threads)
        if (GetThreadId(*thread) == tid)
            return true;
    return false;
}

// Gives how many it found. One of them may have started yet another.
static size_t pause_new_threads(struct host_process *process)
{
    const DWORD access = THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION;
    size_t before = process->paused_threads.count;
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    for (bool has_more = Thread32First(snapshot, &entry); has_more;
         has_more = Thread32Next(snapshot, &entry)) {
        if (entry.th32OwnerProcessID != process->pid || is_paused(process, entry.th32ThreadID))
            continue;
        HANDLE thread = OpenThread(access, FALSE, entry.th32ThreadID);
        if (thread && SuspendThread(thread) != (DWORD)-1)
            vec_push(&process->paused_threads, thread);
        else if (thread)
            CloseHandle(thread);
    }
    CloseHandle(snapshot);
    return process->paused_threads.count - before;
}

// A thread is sure to have stopped only once this has been read.
static uint64_t program_counter(const struct host_process *process, HANDLE thread)
{
    WOW64_CONTEXT narrow = {.ContextFlags = WOW64_CONTEXT_CONTROL};
    CONTEXT wide = {.ContextFlags = CONTEXT_CONTROL};
    if (process->is_32_bit)
        return Wow64GetThreadContext(thread, &narrow) ? narrow.Eip : 0;
    return GetThreadContext(thread, &wide) ? wide.Rip : 0;
}

bool host_process_pause(struct host_process *process, host_pc_test *is_in_way, const void *context)
{
    enum { ATTEMPTS = 100 };
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        bool is_clear = true;
        for (size_t checked = 0; pause_new_threads(process);)
            for (; checked < process->paused_threads.count; checked++)
                is_clear &= !is_in_way(
                    context, program_counter(process, process->paused_threads.items[checked]));
        if (is_clear)
            return true;
        host_process_resume(process);
        os_sleep_ns(NS_PER_MS);
    }
    return false;
}

void host_process_resume(struct host_process *process)
{
    vec_each (thread, &process->paused_threads) {
        ResumeThread(*thread);
        CloseHandle(*thread);
    }
    vec_free(&process->paused_threads);
}

bool host_process_is_gone(struct host_process *process, uint32_t pid)
{
    HANDLE handle = process ? process->handle : OpenProcess(SYNCHRONIZE, FALSE, pid);
    bool is_gone = handle ? WaitForSingleObject(handle, 0) == WAIT_OBJECT_0
                          : GetLastError() != ERROR_ACCESS_DENIED;
    if (handle && !process)
        CloseHandle(handle);
    return is_gone;
}

static uint64_t duration_ns(FILETIME time)
{
    return ((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 100;
}

static void read_thread_name(HANDLE thread, struct host_thread_facts *facts)
{
    struct arena scratch = {};
    wchar_t *name;
    if (FAILED(WIN32_LATE("kernelbase.dll", GetThreadDescription)(thread, &name)))
        return;
    snprintf(facts->name, sizeof facts->name, "%s", win32_utf8(&scratch, name));
    LocalFree(name);
    arena_free(&scratch);
}

uint32_t host_count_blocks(uint32_t, uint32_t)
{
    return 0;
}

bool host_describe_thread(uint32_t pid, uint32_t tid, struct host_thread_facts *facts)
{
    FILETIME created, ended, kernel, user;
    HANDLE thread = OpenThread(THREAD_QUERY_INFORMATION, FALSE, tid);
    if (!thread)
        return false;
    bool is_known = GetProcessIdOfThread(thread) == pid &&
                    GetThreadTimes(thread, &created, &ended, &kernel, &user);
    if (is_known) {
        // Only a listing of every thread on the machine would tell whether this one is running.
        *facts = (struct host_thread_facts){.cpu_ns = duration_ns(kernel) + duration_ns(user),
                                            .is_blocked = true};
        read_thread_name(thread, facts);
    }
    CloseHandle(thread);
    return is_known;
}

char *host_describe_descriptor(struct arena *owner, uint32_t pid, uint64_t descriptor)
{
    HANDLE process = OpenProcess(PROCESS_DUP_HANDLE, FALSE, pid);
    HANDLE file = process ? process_take_handle(process, descriptor) : nullptr;
    // Asking for a pipe's name would wait behind the program's own read.
    DWORD type = file ? GetFileType(file) : FILE_TYPE_UNKNOWN;
    char *description = type == FILE_TYPE_DISK   ? win32_path_of(owner, file)
                        : type == FILE_TYPE_PIPE ? arena_printf(owner, "pipe or socket")
                                                 : nullptr;
    if (file)
        CloseHandle(file);
    if (process)
        CloseHandle(process);
    return description;
}

uint32_t host_lock_holder(struct host_process *process, struct live_object object)
{
    uint32_t tid = 0;
    if (object.kind == LIVE_WAIT_CRITICAL_SECTION) {
        size_t owning_thread = process->is_32_bit ? 12 : offsetof(CRITICAL_SECTION, OwningThread);
        host_process_read(process, object.address + owning_thread, &tid, sizeof tid);
    } else if (object.kind == LIVE_WAIT_JOIN) {
        HANDLE thread = process_take_handle(process->handle, object.address);
        tid = thread ? GetThreadId(thread) : 0;
        if (thread)
            CloseHandle(thread);
    }
    return tid;
}
