// The beginning and end of a recorded thread.
#pragma once

#include "runtime/state.h"

struct thread_identity {
    uint32_t tid, pid, parent_pid, process_serial;
    uint64_t cpu_ns; // Used before an exec.
};

// Once the shared memory is mapped.
static inline void process_read_settings(void)
{
    process.is_gated = process.shared->clock.is_gated;
    process.tick_cycles = process.shared->clock.tick_cycles | 1;
    process.records_every_call = process.shared->records_every_call;
}

static inline uint32_t process_new_serial(void)
{
    return live_add(&process.shared->last_process_serial, 1) + 1;
}

// Gives the calling thread its state, with `stack` as its own. If the stack is null or there is
// no room, the thread runs on unrecorded.
struct thread *thread_begin(struct thread_identity identity, struct stack *stack);

void thread_end(struct thread *thread);

// From now on the calling thread's hooks do nothing.
struct thread *thread_stop_recording(void);

// Every entry to the runtime is bracketed by these.
static inline void thread_enter_runtime(struct thread *thread)
{
    live_store(&thread->live->is_busy, 1);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->hooks.seen_clock = thread->clock.compared;
}

void thread_leave_runtime(struct thread *thread);
