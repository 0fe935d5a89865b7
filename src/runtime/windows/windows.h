// What the Windows parts of the runtime offer each other, and the stubs.
#pragma once

#include "runtime/state.h"

#include "live/windows_calls.h"
#include "runtime/windows/nt.h"

// What the hooks' stub has on the stack.
struct stub_frame {
    struct registers registers;
    uintptr_t probed;
    uintptr_t return_address; // Into the trampoline. The program's stack is above it.
};

// An argument of the function whose entry was hooked.
static inline uintptr_t call_argument(const struct registers *registers, unsigned index)
{
    const uintptr_t *sp = (const uintptr_t *)((const struct stub_frame *)registers + 1);
    const uintptr_t in_registers[] = {registers->rcx, registers->rdx, registers->r8, registers->r9};
    return sizeof(void *) == 8 && index < 4 ? in_registers[index] : sp[1 + index];
}

// entry.c
void windows_event(struct stub_frame *frame);
void teb_show_thread(const struct thread *thread);

// system.c
bool system_map_shared(void);
void system_register_unwind_tables(void);

// process.c
void runtime_start(void);
struct thread *process_adopt_thread(void);
void process_after_create(struct thread *thread, const struct watched_call *call);
void process_before_thread_end(struct thread *thread);
void process_after_thread_end(struct thread *thread, const struct watched_call *call);
void process_before_end(struct thread *thread);
void process_after_end(struct thread *thread, const struct watched_call *call);

// environment.c
void environment_watch_wide(struct thread *thread, const uint16_t *name);

// loader.c
void loader_start(struct thread *thread);
void loader_after_map(const struct watched_call *call);
void loader_announce(struct thread *thread);
void loader_before_unmap(struct thread *thread, uintptr_t address);

// wakes.c: waiters and wakers meet at one of these, with a handle, an id or an address.
enum meeting { MEET_AT_OBJECT, MEET_AT_ALERT, MEET_AT_THREAD_END, MEET_AT_QUEUE, MEET_AT_WINDOW };
uint64_t meeting_key(enum meeting meeting, uintptr_t value);
void wakes_note(struct thread *thread, enum live_call call, const struct registers *registers);

// The wait that a handle stands for.
struct wait wakes_wait_for_handle(const struct thread *thread, uintptr_t handle);

// The key at which a call that gave `result` was woken; 0 when there is none.
uint64_t wakes_find_key(const struct thread *thread, const struct watched_call *, int32_t result);

// blocking.c
void blocking_begin(struct thread *thread, struct registers *registers);
void blocking_end(struct thread *thread, int32_t result);
void blocking_interrupt(struct thread *thread);
void blocking_resume(struct thread *thread);

// stubs.S
int32_t stub_call_out(uintptr_t function, const uintptr_t *arguments, bool has_xsave);
extern const uint8_t stub_modules_loaded[];
extern const uint8_t stub_returns[][4]; // Each returns from a function of that many arguments.
