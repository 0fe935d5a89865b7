// A new process has only its program and ntdll. The runtime is copied in beside them, and the
// loader's first instruction becomes a jump to it.
#include "binary/pe_linkage.h"
#include "os/file.h"
#include "os/folder.h"
#include "record/patching/install.h"
#include "record/patching/patcher.h"
#include "record/windows/windows.h"
#include "symbols/query.h"

char *inject_program_path(struct arena *owner, HANDLE process)
{
    struct arena scratch = {};
    DWORD capacity = 32768;
    wchar_t *name = arena_new(&scratch, wchar_t, capacity);
    char *path = QueryFullProcessImageNameW(process, 0, name, &capacity)
                     ? os_resolve_path(owner, win32_utf8(&scratch, name))
                     : nullptr;
    arena_free(&scratch);
    return path;
}

static void note_export(void *context, const struct pe_export *export)
{
#define NAME_OF(name) #name,
    static const char *const names[] = {LIVE_NT_FUNCTIONS(NAME_OF)};
    struct live_windows_boot *boot = context;
    for (size_t i = 0; export->name && i < COUNT_OF(names); i++)
        if (strcmp(export->name, names[i]) == 0)
            boot->functions[i] = boot->ntdll + export->rva;
}

// A 32-bit process has a 64-bit ntdll as well.
static bool read_ntdll(const char *path, bool is_32_bit, struct live_windows_boot *boot)
{
    struct error unused;
    struct span bytes;
    struct pe pe;
    if (_stricmp(path_last_part(path), "ntdll.dll") != 0 || !os_map_file(path, &bytes, &unused))
        return false;
    if (pe_init(&pe, bytes, &unused)) {
        if (pe.machine == (is_32_bit ? PE_MACHINE_386 : PE_MACHINE_X86_64))
            pe_visit_exports(&pe, note_export, boot);
        pe_deinit(&pe);
    }
    os_unmap_file(bytes);
    return boot->functions[LIVE_LdrInitializeThunk];
}

static bool is_ntdll(const struct host_process *process, uint64_t address,
                     struct live_windows_boot *boot)
{
    struct arena scratch = {};
    const char *path = code_image_path(&scratch, process->handle, address);
    boot->ntdll = address;
    bool is_found = path && read_ntdll(path, process->is_32_bit, boot);
    arena_free(&scratch);
    return is_found;
}

static bool find_ntdll(const struct host_process *process, struct live_windows_boot *boot)
{
    static uint64_t last_found[2]; // It is at one address in nearly every process of a width.
    uint64_t *usual = &last_found[process->is_32_bit];
    if (!*usual && !process->is_32_bit)
        *usual = (uint64_t)GetModuleHandleW(L"ntdll");
    if (*usual && is_ntdll(process, *usual, boot))
        return true;
    MEMORY_BASIC_INFORMATION region;
    for (*usual = 0; VirtualQueryEx(process->handle, (void *)*usual, &region, sizeof region);
         *usual += region.RegionSize)
        if (region.Type == MEM_IMAGE && region.AllocationBase == region.BaseAddress &&
            is_ntdll(process, *usual, boot))
            return true;
    return false;
}

static bool check_mitigations(HANDLE process, struct error *err)
{
    enum { IS_ON = 1 };
    DWORD flags = 0;
    if (GetProcessMitigationPolicy(process, ProcessDynamicCodePolicy, &flags, sizeof flags) &&
        flags & IS_ON)
        return error_set(err, "it forbids dynamic code, so weft cannot add its own");
    if (GetProcessMitigationPolicy(process, ProcessUserShadowStackPolicy, &flags, sizeof flags) &&
        flags & IS_ON)
        return error_set(err, "it has a hardware shadow stack, which weft's hooks would upset; "
                              "record it directly, or link it with /CETCOMPAT:NO");
    return true;
}

static bool write_value(struct host_process *process, uint64_t address, const void *value,
                        size_t size)
{
    return host_process_write(process, address, (struct span){value, size});
}

// The jump comes last, so that a process is either whole or untouched.
static bool write_runtime(struct host_process *process, const struct live_boot *boot,
                          struct live_windows_boot *windows_boot)
{
    struct span image = host_runtime_image(process->is_32_bit);
    const struct live_windows_header *header = (const struct live_windows_header *)image.data;
    uint64_t loader = windows_boot->functions[LIVE_LdrInitializeThunk];
    uint64_t start =
        (uint64_t)VirtualAllocEx(process->handle, nullptr, header->common.end,
                                 MEM_RESERVE | MEM_COMMIT | MEM_TOP_DOWN, PAGE_READWRITE);
    struct code_buffer jump = {.address = loader, .is_32_bit = process->is_32_bit};
    install_write_jump(&jump, start + header->common.start);
    DWORD unused;
    bool is_written =
        start &&
        host_process_read(process, loader, windows_boot->covered_code, LIVE_START_JUMP_BYTES) &&
        host_process_write(process, start, image) &&
        write_value(process, start + header->common.boot, boot, sizeof *boot) &&
        write_value(process, start + header->windows_boot, windows_boot, sizeof *windows_boot) &&
        VirtualProtectEx(process->handle, (void *)start, header->common.boot, PAGE_EXECUTE_READ,
                         &unused) &&
        host_process_write(process, loader, buffer_view(&jump.bytes));
    vec_free(&jump.bytes);
    return is_written;
}

static bool inject_named(struct session *session, struct host_process *process, const char *path,
                         uint32_t parent_pid, struct error *err)
{
    struct live_windows_boot windows_boot;
    struct live_boot boot = {session->identity, .parent_pid = parent_pid};
    snprintf(boot.process_name, sizeof boot.process_name, "%s", path_last_part(path));
    if (!patcher_accept_program(session->patcher, path, path, err))
        return false;
    if (!check_mitigations(process->handle, err))
        return error_prefix(err, "%s cannot be instrumented", path);
    if (!host_memory_share(session->memory, process->handle, &windows_boot) ||
        !find_ntdll(process, &windows_boot) || !write_runtime(process, &boot, &windows_boot))
        return error_set_win32(err, "Windows does not let weft write code into %s", path);
    return true;
}

bool inject_runtime(struct session *session, struct host_process *process, uint32_t parent_pid,
                    struct error *err)
{
    struct arena scratch = {};
    const char *path = inject_program_path(&scratch, process->handle);
    bool is_injected = path ? inject_named(session, process, path, parent_pid, err)
                            : error_set_win32(err, "the program's file cannot be read");
    arena_free(&scratch);
    return is_injected;
}
