// What the recorder gives the runtime on Windows, beside struct live_boot.
#pragma once

#include "live/shared.h"

// All that the runtime calls. Only ntdll is loaded when it starts.
#define LIVE_NT_FUNCTIONS(each)                                                                    \
    each(LdrInitializeThunk) each(LdrRegisterDllNotification) each(NtAllocateVirtualMemory)        \
        each(NtClose) each(NtFlushInstructionCache) each(NtFreeVirtualMemory)                      \
            each(NtMapViewOfSection) each(NtOpenSection) each(NtProtectVirtualMemory)              \
                each(NtQueryInformationProcess) each(NtQueryInformationThread) each(NtQueryObject) \
                    each(NtQueryVirtualMemory) each(NtQueryVolumeInformationFile)                  \
                        each(NtRemoveIoCompletion) each(NtRemoveIoCompletionEx) each(NtSetEvent)   \
                            each(NtUnmapViewOfSection) each(NtWaitForMultipleObjects)              \
                                each(NtWaitForSingleObject) each(NtYieldExecution)                 \
                                    each(RtlAddFunctionTable) each(RtlDeleteFunctionTable)         \
                                        each(RtlUnicodeToUTF8N) each(RtlUTF8ToUnicodeN)            \
                                            each(RtlSetEnvironmentVariable)

#define LIVE_NT_NUMBER(name) LIVE_##name,
enum live_nt_function { LIVE_NT_FUNCTIONS(LIVE_NT_NUMBER) LIVE_NT_FUNCTION_COUNT };

enum live_handle {
    LIVE_HANDLE_MEMORY,         // The section of struct live_shared.
    LIVE_HANDLE_REQUEST_BELL,   // Two events.
    LIVE_HANDLE_COLLECTOR_BELL, //
    LIVE_HANDLE_SLEEPERS,       // A semaphore.
    LIVE_HANDLE_RECORDER,       // Only to be waited for.
    LIVE_HANDLES,
};

enum { LIVE_START_JUMP_BYTES = 16, LIVE_SECTION_NAME_UNITS = 128, LIVE_SECTION_DIGITS = 4 };

struct live_windows_boot {
    uint64_t functions[LIVE_NT_FUNCTION_COUNT]; // 0 for one that this ntdll lacks.
    uint64_t ntdll;
    uint32_t handles[LIVE_HANDLES];
    // Windows charges for memory that is never touched, so each struct live_thread is a section
    // that the recorder makes when it is needed. Its name is this, then the index in hexadecimal.
    uint32_t section_name_length;
    uint16_t section_name[LIVE_SECTION_NAME_UNITS];
    // What LdrInitializeThunk started with, before the jump to the runtime was written there.
    uint8_t covered_code[LIVE_START_JUMP_BYTES];
};

struct live_windows_header {
    struct live_runtime_header common;
    uint32_t windows_boot;
};

// A request about code names an array of modules' addresses: `file_offset` of them, at `address`.
enum { LIVE_MAX_WINDOWS_MODULES = 4096 };

// An exit status that is an error of the system's, such as an access violation or a Ctrl-C.
static inline bool live_is_crash_status(uint32_t status)
{
    return status >> 28 == 0xc || status >> 28 == 0xe || status >> 28 == 0x8;
}
