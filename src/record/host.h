// What the recorder needs from the operating system.
#pragma once

#include "arch/x86_hooks.h"
#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"
#include "live/shared.h"

struct session;

// The memory that is shared with the program. Runtimes take the recorder for alive until the
// thread that made it frees it, or dies.
struct host_memory;
struct host_memory *host_memory_new(struct error *err);
void host_memory_free(struct host_memory *memory);
struct live_shared *host_memory_shared(const struct host_memory *memory);
struct live_thread *host_memory_thread(struct host_memory *memory, uint32_t index); // Or null.

// Waits until a shared word is rung, unless it no longer holds the value.
void host_wait(uint32_t *word, uint32_t value, uint64_t timeout_ns);
void host_ring(uint32_t *word);

// Asks for the calling thread to be woken on time, then sleeps until moments of os_monotonic_ns.
void host_become_punctual(void);
void host_sleep_until(uint64_t ns);

// A process of the program, as one of its threads describes it. Null when it has ended, may not be
// inspected, or is not the one meant.
struct host_process;
struct host_process *host_process_open(const struct live_thread *thread, uint64_t identity);
void host_process_close(struct host_process *process);
bool host_process_read(struct host_process *process, uint64_t address, void *bytes, size_t size);
bool host_process_write(struct host_process *process, uint64_t address, struct span bytes);

// Where threads can be stopped without their noticing, code that is in use can be patched. Pausing
// stops them all at a moment when none is in the way, and fails if no such moment comes.
extern const bool host_can_pause_processes;
typedef bool host_pc_test(const void *context, uint64_t pc);
bool host_process_pause(struct host_process *process, host_pc_test *is_in_way, const void *context);
void host_process_resume(struct host_process *process);

// Whether it has exited or become another program. `process` may be null.
bool host_process_is_gone(struct host_process *process, uint32_t pid);

struct host_thread_facts {
    char name[32];
    uint64_t cpu_ns;
    bool is_blocked;
};

bool host_describe_thread(uint32_t pid, uint32_t tid, struct host_thread_facts *facts);

// How often it has given up its processor; 0 when that is not known.
uint32_t host_count_blocks(uint32_t pid, uint32_t tid);

extern const char host_descriptor_word[];

// What the descriptor is open on; null when that is not known.
char *host_describe_descriptor(struct arena *owner, uint32_t pid, uint64_t descriptor);

// The id of the thread that holds a lock, or that is being joined; 0 when it cannot be known.
uint32_t host_lock_holder(struct host_process *process, struct live_object object);

// A file, as it is mapped for running.
struct host_code {
    const char *path, *open_path;
    uint64_t address, file_offset;
    bool is_executable;
    bool is_whole; // `address` is where the module starts, and all of it is mapped.
};

struct host_code_list {
    struct host_code *items;
    size_t count, capacity;
};

// The code that a request announces.
struct host_code_list host_find_code(struct arena *owner, uint32_t tid,
                                     const struct live_request *);

// Tells files apart, and a file from what it was before it was rebuilt. Null when it is gone.
char *host_file_identity(struct arena *owner, const char *path);

bool host_is_system_file(const char *path);

// The file name of a library of weft's own, with %s for what it is called.
extern const char host_library_format[];

// Where a module keeps the process's environment, as linked; 0 when it does not.
uint64_t host_find_environment(struct span module);

// Free address space in reach of all of the module; 0 when there is none.
uint64_t host_find_room(uint32_t tid, uint64_t module_start, uint64_t module_end, uint64_t size);

// A place that is often free, for when looking costs more than a failed try; 0 for none.
uint64_t host_guess_room(uint64_t module_start, uint64_t size);

struct hook_system host_hook_system(bool is_32_bit);

// The runtime's image, to be copied into a process. It starts with struct live_runtime_header.
struct span host_runtime_image(bool is_32_bit);

bool host_hooks_before_syscall(int32_t number);
bool host_hooks_after_syscall(int32_t number);

// A library function that the runtime must know of, to make sense of waits.
struct host_duty {
    const char *symbol;
    uint8_t lock_kind, role;
    // Where system calls are made through functions: the runtime's number for this one.
    uint8_t call;
    bool hooks_after_call;
    // Its library moves the stack pointer only on the way here, so those moves are no switches.
    bool ends_every_leap;
};

extern const struct host_duty host_duties[]; // Ends with a null symbol.

// Runs the program, and serves its processes until they have all ended. Calls session_begin once
// the program is sure to run. Sets the exit status, also on failure.
bool host_run(struct session *session, int *exit_status, struct error *err);
