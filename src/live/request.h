// What a thread asks of the recorder, and waits for.
#pragma once

#include <stdint.h>

enum live_request_kind {
    LIVE_REQUEST_STARTED,     // A program is about to run its first instruction.
    LIVE_REQUEST_CODE_MAPPED, // `address` holds the code at `file_offset` of `descriptor`.
    LIVE_REQUEST_CODE_GONE,   // The module at `address` was unmapped.
    LIVE_REQUEST_CONTINUE,    // The last answer was carried out, or if `area` is 0, could not be.
    LIVE_REQUEST_EXEC,        // `is_privileged`: it must not be traced, or it would lose rights.
    LIVE_REQUEST_EXEC_FAILED,
    LIVE_REQUEST_ENDING,  // The process is about to end, so this is the last look at its threads.
    LIVE_REQUEST_CHILD,   // `descriptor` is a new process. `address` is 1 if it has yet to run.
    LIVE_REQUEST_KILLING, // The last look at the other threads, which are about to be killed.
    LIVE_REQUEST_KILLED,  // The thread whose id is `address` was killed; with 0, all others were.
    // The variable whose name is at `address` is being read. `descriptor` is an enum live_adapter.
    LIVE_REQUEST_VARIABLES,
    LIVE_REQUEST_MESSAGE, // A struct live_message is at `address`. It is sent again after mapping.
};

enum live_answer_kind {
    LIVE_ANSWER_DONE,
    LIVE_ANSWER_MAP_AREA, // Map `area.size` bytes at `area.start`, then continue.
    LIVE_ANSWER_ADD_AREA, // The area is filled and in use. Take note of it, then continue.
    LIVE_ANSWER_LEND,     // Add the adapter's variables to the environment at `address`.
};

// Trampolines for one module. The first page shows the clock, and the thunks come next.
struct live_area {
    uint64_t start, size;
    uint64_t module_start, module_end;
    uint64_t origins, origin_count;      // Of struct live_origin.
    uint64_t unwind_table, unwind_count; // For Windows, which wants it registered.
};

enum {
    LIVE_AREA_THUNKS = 1 << 16, // On Windows, each mapping takes a multiple of this.
    LIVE_THUNK_BYTES = 16,
    LIVE_AREA_TRAMPOLINES = LIVE_AREA_THUNKS + 64,
};

// Both are relative to the trampolines' start.
struct live_origin {
    uint32_t trampoline_offset;
    int32_t address;
};

enum { LIVE_MAX_CODE_RANGES = 4 };

struct live_request {
    uint32_t is_pending;
    uint32_t kind, answer;
    uint32_t image; // The recorder's name for the set of modules that the process has.
    uint64_t address, file_offset;
    int32_t descriptor;
    uint32_t is_privileged;
    struct live_area area;
    // The pages that are about to be edited, for undoing that if the recorder dies halfway.
    struct live_range {
        uint64_t start, size;
    } code[LIVE_MAX_CODE_RANGES];
};

// The recorder writes this at the start of the runtime's data, before the runtime first runs.
struct live_boot {
    uint64_t identity; // Proves to the recorder that a process id names one of its processes.
    uint64_t program_entry;
    uint32_t parent_pid, unused;
    char shared_memory_path[48];
    char process_name[32];
};

// Starts the runtime's code. All are offsets from there.
struct live_runtime_header {
    uint32_t start, near_stub, far_stub;
    uint32_t boot; // Page-aligned: the data starts here.
    uint32_t end;
};
