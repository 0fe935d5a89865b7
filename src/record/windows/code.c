// Where code is in a process, and where there is room for more.
#include "base/glob.h"
#include "os/file.h"
#include "record/windows/windows.h"

#include <psapi.h>

enum { GRANULE_BYTES = 1 << 16 };

static HANDLE open_process_of(uint32_t tid)
{
    HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, tid);
    if (!thread)
        return nullptr;
    HANDLE process = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE,
                                 GetProcessIdOfThread(thread));
    CloseHandle(thread);
    return process;
}

static bool is_32_bit_image(HANDLE process, uint64_t address)
{
    IMAGE_DOS_HEADER start;
    IMAGE_NT_HEADERS32 headers;
    return ReadProcessMemory(process, (void *)address, &start, sizeof start, nullptr) &&
           ReadProcessMemory(process, (uint8_t *)address + start.e_lfanew, &headers, sizeof headers,
                             nullptr) &&
           headers.FileHeader.Machine == IMAGE_FILE_MACHINE_I386;
}

// Wine names a 32-bit system library as the 32-bit process sees it. Both folders have names of the
// same length.
static void undo_redirection(char *path)
{
    wchar_t wide[MAX_PATH] = L"";
    struct arena scratch = {};
    GetSystemDirectoryW(wide, MAX_PATH);
    const char *system = win32_utf8(&scratch, wide), wow[] = "syswow64";
    size_t length = strlen(system);
    if (length >= sizeof wow && _strnicmp(path, system, length) == 0)
        memcpy(path + length - (sizeof wow - 1), wow, sizeof wow - 1);
    arena_free(&scratch);
}

// The kernel's name is the true one. The loader's may be relative, or redirected by WOW64.
char *code_image_path(struct arena *owner, HANDLE process, uint64_t address)
{
    enum { LONGEST = 32768 };
    struct arena scratch = {};
    wchar_t *name = arena_new(&scratch, wchar_t, LONGEST);
    HANDLE file = nullptr;
    if (GetMappedFileNameW(process, (void *)address, name, LONGEST)) {
        char *given = win32_utf8(&scratch, name);
        bool has_drive = strncmp(given, "\\??\\", 4) == 0; // Otherwise it starts with a device.
        if (has_drive && is_32_bit_image(process, address))
            undo_redirection(given + 4);
        file = win32_open(arena_printf(&scratch, "\\\\?\\%s%s", has_drive ? "" : "GLOBALROOT",
                                       has_drive ? given + 4 : given),
                          0, OPEN_EXISTING, 0);
    }
    char *path = file ? win32_path_of(owner, file) : nullptr;
    if (file)
        CloseHandle(file);
    arena_free(&scratch);
    return path;
}

struct host_code_list host_find_code(struct arena *owner, uint32_t tid,
                                     const struct live_request *request)
{
    struct host_code_list list = {};
    struct host_process *process = process_from_handle(open_process_of(tid));
    size_t count = min_u64(request->file_offset, LIVE_MAX_WINDOWS_MODULES);
    uint64_t *addresses = arena_new(owner, uint64_t, count);
    if (!host_process_read(process, request->address, addresses, count * sizeof *addresses))
        count = 0;
    const char *program = count ? inject_program_path(owner, process->handle) : nullptr;
    for (size_t i = 0; i < count; i++) {
        const char *path = code_image_path(owner, process->handle, addresses[i]);
        if (path)
            vec_push(&list, (struct host_code){path, path, addresses[i], .is_whole = true,
                                               .is_executable = program && !strcmp(path, program)});
    }
    host_process_close(process);
    return list;
}

char *host_file_identity(struct arena *owner, const char *path)
{
    BY_HANDLE_FILE_INFORMATION facts;
    HANDLE file = win32_open(path, 0, OPEN_EXISTING, 0);
    if (!file)
        return nullptr;
    bool is_known = GetFileInformationByHandle(file, &facts);
    CloseHandle(file);
    return is_known ? arena_printf(owner, "%lx %lx.%lx %lx %llx", facts.dwVolumeSerialNumber,
                                   facts.nFileIndexHigh, facts.nFileIndexLow, facts.nFileSizeLow,
                                   (unsigned long long)win32_unix_ns(facts.ftLastWriteTime))
                    : nullptr;
}

bool host_is_system_file(const char *path)
{
    struct arena scratch = {};
    wchar_t wide[MAX_PATH] = L"";
    GetSystemWindowsDirectoryW(wide, MAX_PATH);
    const char *windows = arena_printf(&scratch, "%s\\", win32_utf8(&scratch, wide));
    const char *temporary = arena_printf(&scratch, "%sTemp\\", windows);
    bool is_system = _strnicmp(path, windows, strlen(windows)) == 0 &&
                     _strnicmp(path, temporary, strlen(temporary)) != 0;
    arena_free(&scratch);
    // In a new prefix, Wine loads its libraries from where it is installed.
    return is_system || glob_match("*?wine?*86*-windows?*", path);
}

// The highest room that ends between the two addresses. Allocations are stepped over whole.
static uint64_t search_down(HANDLE process, uint64_t top, uint64_t floor, uint64_t size)
{
    MEMORY_BASIC_INFORMATION region;
    for (uint64_t start = align_down(top - size, GRANULE_BYTES); top >= floor + size;
         start = align_down(top - size, GRANULE_BYTES)) {
        if (!VirtualQueryEx(process, (void *)start, &region, sizeof region))
            return 0;
        if (region.State == MEM_FREE && region.RegionSize >= size)
            return start;
        top = region.State == MEM_FREE ? start + region.RegionSize
              : region.AllocationBase  ? (uint64_t)region.AllocationBase
                                       : start;
    }
    return 0;
}

static uint64_t search_up(HANDLE process, uint64_t start, uint64_t ceiling, uint64_t size)
{
    MEMORY_BASIC_INFORMATION region;
    for (; (start = align_up(start, GRANULE_BYTES)) + size <= ceiling; start += region.RegionSize) {
        if (!VirtualQueryEx(process, (void *)start, &region, sizeof region))
            return 0;
        if (region.State == MEM_FREE && region.RegionSize >= size)
            return start;
    }
    return 0;
}

uint64_t host_guess_room(uint64_t, uint64_t)
{
    return 0;
}

// The nearest room, so that the large holes of a 32-bit process stay whole.
uint64_t host_find_room(uint32_t tid, uint64_t module_start, uint64_t module_end, uint64_t size)
{
    const uint64_t reach = 0x7f000000;
    uint64_t floor = module_end > reach + GRANULE_BYTES ? module_end - reach : GRANULE_BYTES;
    HANDLE process = open_process_of(tid);
    if (!process)
        return 0;
    uint64_t room = search_down(process, module_start, align_up(floor, GRANULE_BYTES), size);
    if (!room)
        room = search_up(process, module_end, module_start + reach, size);
    CloseHandle(process);
    return room;
}
