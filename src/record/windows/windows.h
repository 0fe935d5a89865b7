// What the Windows parts of the recorder offer each other.
#pragma once

#include "live/windows_boot.h"
#include "os/windows/win32.h"
#include "record/session.h"

struct host_process {
    HANDLE handle;
    uint32_t pid;
    bool is_32_bit;
    VEC(HANDLE) paused_threads;
};

// memory.c
// Gives a process the handles and the name by which it reaches the shared memory.
bool host_memory_share(const struct host_memory *, HANDLE process, struct live_windows_boot *);
// Makes a section for each thread that has taken an index.
void host_memory_provide(struct host_memory *memory);
HANDLE host_request_event(void);

// process.c
// Takes over the handle.
struct host_process *process_from_handle(HANDLE handle);
HANDLE process_take_handle(HANDLE process, uint64_t its_handle);

// code.c
// The file whose image is mapped at an address; null when there is none.
char *code_image_path(struct arena *owner, HANDLE process, uint64_t address);

// inject.c: puts the runtime into a process that has yet to run. On failure it can still run.
bool inject_runtime(struct session *, struct host_process *, uint32_t parent_pid, struct error *);
char *inject_program_path(struct arena *owner, HANDLE process);

// launch.c: starts the program, suspended.
bool launch_program(struct session *, PROCESS_INFORMATION *, int *exit_status, struct error *);
