#include "runtime/windows/windows.h"

#include <cpuid.h>

struct live_windows_boot windows_boot;

static bool has_xsave;

void nt_start(void)
{
    unsigned unused, features;
    __cpuid(1, unused, unused, features, unused);
    has_xsave = features & bit_OSXSAVE;
}

int32_t nt_call_with(enum live_nt_function function, const uintptr_t arguments[NT_MAX_ARGUMENTS])
{
    return stub_call_out((uintptr_t)windows_boot.functions[function], arguments, has_xsave);
}

enum { BASIC_INFORMATION = 0 };

uint32_t nt_thread_id(uintptr_t thread)
{
    enum { THREAD_ID = 3 };
    uintptr_t facts[sizeof(void *) == 8 ? 6 : 7] = {};
    if (thread == NT_THIS_THREAD)
        return (uint32_t)nt_teb()[TEB_THREAD_ID];
    nt_call(LIVE_NtQueryInformationThread, thread, BASIC_INFORMATION, facts, sizeof facts);
    return (uint32_t)facts[THREAD_ID];
}

uint32_t nt_process_id(uintptr_t process_handle)
{
    enum { PROCESS_ID = 4 };
    uintptr_t facts[6] = {};
    if (process_handle == NT_THIS_PROCESS)
        return (uint32_t)nt_teb()[TEB_PROCESS_ID];
    nt_call(LIVE_NtQueryInformationProcess, process_handle, BASIC_INFORMATION, facts, sizeof facts);
    return (uint32_t)facts[PROCESS_ID];
}
