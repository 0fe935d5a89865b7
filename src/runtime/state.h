// The runtime's private state. Call state belongs to a stack; a thread only points at one.
#pragma once

#include "live/hooks.h"
#include "live/shared.h"
#include "live/windows_thread.h"
#include "runtime/places.h"
#include "runtime/system.h"

#include <stddef.h>

#ifdef WEFT_WINDOWS
#include "runtime/windows/thread_state.h"
#endif

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

// The program's registers, as the stubs save them. C code preserves the others.
struct registers {
    uintptr_t rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11;
    uintptr_t flags; // As `lahf` and `seto` leave them in ax.
};

enum frame_flag {
    FRAME_TIMED = 1, // It started by the real clock. Other stamped frames were found by a tick.
    FRAME_HOLDS_GATE = 2,
    FRAME_ENDS_WAIT = 4,
    FRAME_MAY_HAVE_LEFT = 8, // It jumped to a function that the loader had yet to find.
};

enum { MAX_TASK_DEPTH = 30 };

struct tasks {
    uint32_t depth; // May exceed MAX_TASK_DEPTH, and then the innermost are not recorded.
    struct task {
        uint64_t start, idle;
        uint32_t label, outer_path;
    } open[MAX_TASK_DEPTH];
};

struct wait {
    struct live_object object; // Its kind is LIVE_WAIT_NONE while there is no wait.
    uint64_t wake_key;
};

// A system call between its two hooks.
struct syscall_state {
    uint64_t result; // Of a call that the runtime made on the program's behalf.
    uint64_t start;
    uint16_t action;
    bool is_waiting;
};

struct stack {
    struct live_frame *frames; // The first is a root, which is never popped.
    uint32_t capacity;
    uint32_t depth; // While it is not on a thread.
    uint64_t start_sp, saved_sp;
    uint64_t changed_at; // When it last came on a thread, or left one.
    uint64_t idle;       // Time spent waiting or suspended.
    uint32_t fiber, entry_function;
    uint32_t listed_page; // Its low bits.
    bool is_suspended, left_by_jump;
    bool awaits_entry; // A fiber that has yet to call an instrumented function.
    bool is_parked;    // It left its thread in the middle of a wait.

    // A switch needs only the cache line above.
    uint32_t stamped_depth; // The frames up to here are all stamped.
    uint32_t timed_depth;   // Of the innermost timed frame.
    uint32_t first_resumer;
    bool holds_gate;
    uint64_t *listings[2]; // Its places in the directory: by start, and by where it was saved.

    struct wait wait;
    uint64_t wait_start;
    struct syscall_state syscall;
    struct tasks *tasks;

    // A signal handler runs on a stack of its own, so that the hook it may have interrupted finds
    // its frames as it left them.
    struct stack *interrupted;
    uint64_t true_pc, shown_pc;
    struct wait interrupted_wait;
};

enum charge_mode { CHARGE_REGION, CHARGE_OWN, CHARGE_WAIT };

enum { HIDDEN_SET_SIZE = 1024 };

struct thread {
    struct live_hook_state hooks;
    // The stubs use these four by offset.
    struct thread *self;
    uint64_t is_busy;
    uint64_t deferred_signals;
    uint64_t clones_under_way; // Children that still share this struct.

    struct live_thread *live; // Null: the thread is not recorded.
    struct live_bank *bank;
    struct bank_view *view; // Of that bank.
    struct place *place;
    struct stack *stack, *home_stack;
    union live_clock_word clock;
    uint64_t stamp;       // Time is charged up to here.
    uint64_t timing_debt; // Runs ahead of the clock when the real clock is read too often.
    uint64_t hidden_stamp;
    uint64_t idle, idle_at_frame; // Time spent waiting.
    uint64_t last_frame_start;
    uint64_t tail_return_address; // Of the frame that may have left.
    uint32_t region;
    uint32_t first_tally; // Earlier ones belong to an earlier epoch.
    uint32_t first_event;
    uint32_t published_depth; // The bank's open calls are right up to here.
    enum charge_mode charge_mode;
    uint8_t next_frame_flags;
    bool gate_is_closed, has_hidden_stamp;

    uint32_t tid, pid, process_serial;
    uint32_t address_space; // Differs from the process's in a copy left behind by a fork.
    uint32_t modules_version;
    uint64_t clone_sp;
    bool clone_shares_memory;
    int64_t voluntary_switches; // Negative when it must be read again.
    uint16_t switches_tick;

    uint64_t use_stamp; // When `use` was read.
    struct processor_use use;

    uint64_t foreign_targets[LIVE_TAIL_TARGETS]; // Known not to be instrumented.
    uint32_t hidden_set[HIDDEN_SET_SIZE];
#ifdef WEFT_WINDOWS
    struct system_thread system;
#endif
};

struct process {
    struct live_shared *shared;
    uint32_t pid, serial, image;
    uint32_t address_space;
    uint32_t thread_count;
    uint32_t gate_holders;
    uint32_t modules_version;
    bool is_gated, records_every_call;
    bool is_sandboxed; // A filter may kill it for a system call that it did not expect.
    bool has_fibers, can_write_gs;
    uint64_t tick_cycles;
};

extern struct live_boot boot;
extern struct process process;

#ifdef __i386__
#define THREAD_SEGMENT "fs"
#else
#define THREAD_SEGMENT "gs"
#endif

#ifdef WEFT_WINDOWS
#define THREAD_SELF (LIVE_TEB_STATE(sizeof(void *)) + offsetof(struct live_teb_state, thread))
#else
#define THREAD_SELF offsetof(struct thread, self)
#endif

static inline struct thread *thread_self(void)
{
    struct thread *thread;
    __asm__ volatile("mov %%" THREAD_SEGMENT ":%c1, %0" : "=r"(thread) : "i"(THREAD_SELF));
    return thread;
}

static inline struct live_frame *top_frame(const struct thread *thread)
{
    return (struct live_frame *)thread->hooks.top;
}

static inline uint32_t top_depth(const struct thread *thread)
{
    return (uint32_t)(top_frame(thread) - thread->stack->frames);
}

static inline bool frame_is_stamped(const struct live_frame *frame)
{
    return frame->sp & 1;
}

static inline uint64_t frame_sp(const struct live_frame *frame)
{
    return frame->sp + (frame->sp & 1);
}

static inline uint64_t time_between(uint64_t earlier, uint64_t later)
{
    return later > earlier ? later - earlier : 0;
}

static inline void count_loss(enum live_loss loss)
{
    live_add(&process.shared->losses[loss], 1);
}

// Sends the thread's next hook to the runtime.
static inline void thread_see_next_hook(struct thread *thread)
{
    thread->hooks.seen_clock = ~thread->clock.compared;
}
