#include "runtime/system.h"

#include "runtime/heap.h"
#include "runtime/windows/windows.h"

enum { COMMIT_AND_RESERVE = 0x3000, RELEASE = 0x8000 };

static void *allocate(uintptr_t address, size_t bytes, uint32_t protection)
{
    return nt_call(LIVE_NtAllocateVirtualMemory, NT_THIS_PROCESS, &address, 0, &bytes,
                   COMMIT_AND_RESERVE, protection) < 0
               ? nullptr
               : (void *)address;
}

void *system_map(size_t bytes)
{
    return allocate(0, bytes, NT_READ_WRITE);
}

void system_unmap(void *memory, size_t bytes)
{
    bytes = 0; // All of it.
    nt_call(LIVE_NtFreeVirtualMemory, NT_THIS_PROCESS, &memory, &bytes, RELEASE);
}

static void *map_view(uintptr_t section, uintptr_t address, uint64_t offset, size_t bytes,
                      uint32_t protection)
{
    enum { NOT_INHERITED = 2 };
    return nt_call(LIVE_NtMapViewOfSection, section, NT_THIS_PROCESS, &address, 0, 0, &offset,
                   &bytes, NOT_INHERITED, 0, protection) < 0
               ? nullptr
               : (void *)address;
}

static void unmap_view(uintptr_t address)
{
    nt_call(LIVE_NtUnmapViewOfSection, NT_THIS_PROCESS, address);
}

bool system_map_shared(void)
{
    process.shared = map_view(windows_boot.handles[LIVE_HANDLE_MEMORY], 0, 0, 0, NT_READ_WRITE);
    return process.shared;
}

static uintptr_t open_thread_section(uint32_t index)
{
    enum { MAP_TO_READ_AND_WRITE = 6 };
    uint16_t units[LIVE_SECTION_NAME_UNITS + LIVE_SECTION_DIGITS];
    uint32_t length = windows_boot.section_name_length;
    memcpy(units, windows_boot.section_name, length * sizeof *units);
    for (int digit = LIVE_SECTION_DIGITS; digit--;)
        units[length++] = (uint16_t)"0123456789abcdef"[index >> 4 * digit & 15];
    struct nt_text name = {(uint16_t)(length * sizeof *units), sizeof units, units};
    uintptr_t attributes[6] = {sizeof attributes, 0, (uintptr_t)&name}, section;
    return nt_call(LIVE_NtOpenSection, &section, MAP_TO_READ_AND_WRITE, attributes) < 0 ? 0
                                                                                        : section;
}

// The recorder makes a section when it sees that the index is taken, and a few ahead of need.
void *system_map_thread(uint32_t index, size_t offset, size_t bytes)
{
    struct live_shared *shared = process.shared;
    if (!offset)
        system_ring(&shared->request_bell);
    for (uint32_t made; (made = live_load(&shared->thread_sections)) <= index;) {
        if (shared->lacks_memory || !system_recorder_is_alive())
            return nullptr;
        system_wait(&shared->thread_sections, made);
    }
    uintptr_t section = open_thread_section(index);
    if (!section)
        return nullptr;
    size_t lead = offset % LIVE_MAPPED_BYTES(char);
    uint8_t *view = map_view(section, 0, offset - lead, lead + bytes, NT_READ_WRITE);
    nt_call(LIVE_NtClose, section);
    return view ? view + lead : nullptr;
}

bool system_map_area(uint64_t start, uint64_t bytes)
{
    if (!map_view(windows_boot.handles[LIVE_HANDLE_MEMORY], (uintptr_t)start, 0, LIVE_AREA_THUNKS,
                  NT_READ_ONLY))
        return false;
    if (allocate((uintptr_t)start + LIVE_AREA_THUNKS, (size_t)bytes - LIVE_AREA_THUNKS,
                 NT_EXECUTE_READ))
        return true;
    unmap_view((uintptr_t)start);
    return false;
}

void system_unmap_area(const struct live_area *area)
{
    if (area->unwind_count)
        nt_call(LIVE_RtlDeleteFunctionTable, area->unwind_table);
    system_unmap((void *)(uintptr_t)(area->start + LIVE_AREA_THUNKS), 0);
    unmap_view((uintptr_t)area->start);
}

// Registering takes the heap, which does not exist yet when ntdll is patched.
static struct live_area unregistered;

void system_register_unwind_tables(void)
{
    if (!nt_peb()[PEB_HEAP])
        return;
#ifdef __x86_64__
    extern const uint8_t stub_unwind_table[], runtime_code_start[];
    static bool has_own_table;
    if (!live_exchange(&has_own_table, true))
        nt_call(LIVE_RtlAddFunctionTable, (uintptr_t)stub_unwind_table, 2,
                (uintptr_t)runtime_code_start);
#endif
    if (unregistered.unwind_count) {
        nt_call(LIVE_RtlAddFunctionTable, unregistered.unwind_table, unregistered.unwind_count,
                unregistered.start + LIVE_AREA_TRAMPOLINES);
        unregistered.unwind_count = 0;
    }
}

void system_adopt_area(const struct live_request *request)
{
    unregistered = request->area;
    system_register_unwind_tables();
}

static int32_t wait_for(enum live_handle handle, int64_t ms)
{
    int64_t from_now = ms * -10000;
    return nt_call(LIVE_NtWaitForSingleObject, windows_boot.handles[handle], false, &from_now);
}

// Windows cannot wait on an address across processes, so the recorder wakes all who sleep. One may
// take another's turn, which is why they sleep briefly.
void system_wait(uint32_t *word, uint32_t value)
{
    enum { PATIENCE_MS = 10 };
    live_add(&process.shared->sleepers, 1);
    if (live_load(word) == value)
        wait_for(LIVE_HANDLE_SLEEPERS, PATIENCE_MS);
    live_add(&process.shared->sleepers, -1);
}

void system_ring(uint32_t *word) // NOLINT(readability-non-const-parameter)
{
    bool is_request = word == &process.shared->request_bell;
    nt_call(
        LIVE_NtSetEvent,
        windows_boot.handles[is_request ? LIVE_HANDLE_REQUEST_BELL : LIVE_HANDLE_COLLECTOR_BELL]);
}

// Windows counts a thread's time in steps of about 15 ms.
bool system_read_processor_use(struct processor_use *)
{
    return false;
}

bool system_recorder_is_alive(void)
{
    enum { UNIT_BITS = 24 }; // A few milliseconds.
    static uint32_t asked_at;
    uint32_t now = (uint32_t)(live_cycles() >> UNIT_BITS);
    if (live_load(&process.shared->recorder_lock) && live_exchange(&asked_at, now) != now &&
        wait_for(LIVE_HANDLE_RECORDER, 0) != NT_TIMEOUT)
        live_store(&process.shared->recorder_lock, 0);
    return live_load(&process.shared->recorder_lock);
}

void system_describe_ending(struct live_thread *live)
{
    enum { TIMES = 1, NAME = 38, NS_PER_UNIT = 100 };
    struct {
        uint64_t created, ended, kernel, user;
    } times = {};
    nt_call(LIVE_NtQueryInformationThread, NT_THIS_THREAD, TIMES, &times, sizeof times);
    live->end_cpu_ns = (times.kernel + times.user) * NS_PER_UNIT;
    struct {
        struct nt_text text;
        uint16_t room[128];
    } name;
    uint32_t length = 0;
    if (nt_call(LIVE_NtQueryInformationThread, NT_THIS_THREAD, NAME, &name, sizeof name) >= 0 &&
        name.text.bytes)
        nt_call(LIVE_RtlUnicodeToUTF8N, live->end_name, sizeof live->end_name - 1, &length,
                name.text.units, name.text.bytes);
    live->end_name[length % sizeof live->end_name] = 0;
}
