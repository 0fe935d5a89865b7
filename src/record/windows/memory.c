// The shared memory, and waiting on it.
#include "os/clock.h"
#include "record/windows/windows.h"

#include <winternl.h>

struct host_memory {
    HANDLE handles[LIVE_HANDLES];
    struct live_shared *shared;
    char name[64];                 // Each thread's section has this, and its index.
    struct live_windows_boot boot; // Only its section's name.
    uint32_t thread_count;
    HANDLE sections[LIVE_MAX_THREADS];
    struct live_thread *threads[LIVE_MAX_THREADS];
};

// Waiting names only a word, and there is one recording to a process.
static struct host_memory *present;

static HANDLE create_section(uint64_t bytes, const char *name)
{
    struct arena scratch = {};
    HANDLE section =
        CreateFileMappingW(INVALID_HANDLE_VALUE, win32_only_this_user(&scratch), PAGE_READWRITE, 0,
                           (DWORD)bytes, win32_wide(&scratch, name));
    DWORD failure = GetLastError();
    arena_free(&scratch);
    if (section && failure == ERROR_ALREADY_EXISTS)
        CloseHandle(section);
    SetLastError(failure);
    return failure == ERROR_ALREADY_EXISTS ? nullptr : section;
}

// The runtime needs the whole name, in the kernel's own terms.
static bool find_section_name(struct host_memory *memory)
{
    struct {
        UNICODE_STRING text;
        uint16_t room[LIVE_SECTION_NAME_UNITS];
    } name;
    if (NtQueryObject(memory->handles[LIVE_HANDLE_MEMORY], ObjectNameInformation, &name,
                      sizeof name, nullptr) < 0)
        return false;
    memory->boot.section_name_length = name.text.Length / sizeof(wchar_t);
    memcpy(memory->boot.section_name, name.text.Buffer, name.text.Length);
    return true;
}

struct host_memory *host_memory_new(struct error *err)
{
    struct host_memory *memory = present = memory_zeroed(1, sizeof *memory);
    HANDLE *handles = memory->handles;
    snprintf(memory->name, sizeof memory->name, "Local\\weft-%lx-%llx-", GetCurrentProcessId(),
             (unsigned long long)live_cycles());
    handles[LIVE_HANDLE_REQUEST_BELL] = CreateEventW(nullptr, FALSE, FALSE, nullptr);
    handles[LIVE_HANDLE_COLLECTOR_BELL] = CreateEventW(nullptr, FALSE, FALSE, nullptr);
    handles[LIVE_HANDLE_SLEEPERS] = CreateSemaphoreW(nullptr, 0, LIVE_MAX_THREADS, nullptr);
    handles[LIVE_HANDLE_RECORDER] = OpenProcess(SYNCHRONIZE, FALSE, GetCurrentProcessId());
    handles[LIVE_HANDLE_MEMORY] =
        create_section(LIVE_MAPPED_BYTES(struct live_shared), memory->name);
    if (handles[LIVE_HANDLE_MEMORY] && find_section_name(memory))
        memory->shared = MapViewOfFile(handles[LIVE_HANDLE_MEMORY], FILE_MAP_WRITE, 0, 0, 0);
    if (!memory->shared) {
        error_set_win32(err, "cannot make weft's shared memory");
        host_memory_free(memory);
        return nullptr;
    }
    memory->shared->recorder_lock = GetCurrentProcessId();
    host_memory_provide(memory);
    return memory;
}

void host_memory_free(struct host_memory *memory)
{
    if (memory->shared) {
        live_store(&memory->shared->recorder_lock, 0);
        UnmapViewOfFile(memory->shared);
    }
    for (size_t i = 0; i < memory->thread_count; i++) {
        UnmapViewOfFile(memory->threads[i]);
        CloseHandle(memory->sections[i]);
    }
    for (size_t i = 0; i < LIVE_HANDLES; i++)
        if (memory->handles[i])
            CloseHandle(memory->handles[i]);
    free(memory);
    present = nullptr;
}

struct live_shared *host_memory_shared(const struct host_memory *memory)
{
    return memory->shared;
}

bool host_memory_share(const struct host_memory *memory, HANDLE process,
                       struct live_windows_boot *boot)
{
    *boot = memory->boot;
    for (size_t i = 0; i < LIVE_HANDLES; i++) {
        HANDLE copy;
        if (!DuplicateHandle(GetCurrentProcess(), memory->handles[i], process, &copy, 0, FALSE,
                             DUPLICATE_SAME_ACCESS))
            return false;
        boot->handles[i] = (uint32_t)(uintptr_t)copy;
    }
    return true;
}

// The program must not run short for weft's sake.
static bool can_spare_memory(void)
{
    enum { LEFT_TO_PROGRAM = 256 << 20 };
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    return !GlobalMemoryStatusEx(&status) || status.ullAvailPageFile > LEFT_TO_PROGRAM;
}

static bool add_thread_section(struct host_memory *memory)
{
    uint32_t index = memory->thread_count;
    char name[sizeof memory->name + 8];
    snprintf(name, sizeof name, "%s%0*x", memory->name, LIVE_SECTION_DIGITS, index);
    HANDLE section = !index || can_spare_memory()
                         ? create_section(LIVE_MAPPED_BYTES(struct live_thread), name)
                         : nullptr;
    struct live_thread *thread =
        section ? MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, 0) : nullptr;
    if (!thread) {
        if (section)
            CloseHandle(section);
        return false;
    }
    memory->sections[index] = section;
    live_store(&memory->threads[index], thread);
    live_store(&memory->shared->thread_sections, ++memory->thread_count);
    return true;
}

void host_memory_provide(struct host_memory *memory)
{
    enum { AHEAD = 2 };
    uint32_t wanted = 0;
    for (uint32_t i = 0; (i = live_next_bit(memory->shared->threads_taken, i)) < LIVE_MAX_THREADS;)
        wanted = ++i;
    wanted = (uint32_t)min_u64(wanted + AHEAD, LIVE_MAX_THREADS);
    bool has_work = memory->thread_count < wanted;
    while (memory->thread_count < wanted && add_thread_section(memory))
        ;
    memory->shared->lacks_memory = memory->thread_count < wanted;
    if (has_work)
        host_ring(&memory->shared->thread_sections);
}

struct live_thread *host_memory_thread(struct host_memory *memory, uint32_t index)
{
    return live_load(&memory->threads[index]);
}

HANDLE host_request_event(void)
{
    return present->handles[LIVE_HANDLE_REQUEST_BELL];
}

// The recorder waits for nothing but its two bells.
static HANDLE event_of(const uint32_t *word)
{
    return word == &present->shared->request_bell     ? host_request_event()
           : word == &present->shared->collector_bell ? present->handles[LIVE_HANDLE_COLLECTOR_BELL]
                                                      : nullptr;
}

void host_wait(uint32_t *word, uint32_t value, uint64_t timeout_ns)
{
    if (live_load(word) == value)
        WaitForSingleObject(event_of(word), (DWORD)((timeout_ns + NS_PER_MS - 1) / NS_PER_MS));
}

void host_ring(uint32_t *word)
{
    uint32_t sleepers = live_add(&present->shared->sleepers, 0);
    if (event_of(word))
        SetEvent(event_of(word));
    else if (sleepers)
        ReleaseSemaphore(present->handles[LIVE_HANDLE_SLEEPERS], (LONG)sleepers, nullptr);
}

void host_become_punctual(void)
{
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_TIME_CRITICAL);
}

NTSTATUS NTAPI NtDelayExecution(BOOLEAN is_alertable, const LARGE_INTEGER *interval);

// Windows' finest sleep is a high-resolution timer. Wine's timers are coarser than its plain sleep.
void host_sleep_until(uint64_t ns)
{
    enum { NS_PER_UNIT = 100 };
    static enum { UNKNOWN, WINDOWS, WINE } system;
    if (system == UNKNOWN)
        system = GetProcAddress(GetModuleHandleW(L"ntdll"), "wine_get_version") ? WINE : WINDOWS;
    uint64_t now = os_monotonic_ns(), pause = ns > now ? ns - now : 0;
    if (system == WINE)
        NtDelayExecution(FALSE, &(LARGE_INTEGER){.QuadPart = -(LONGLONG)(pause / NS_PER_UNIT)});
    else
        os_sleep_ns(pause);
}
