// What the generated hooks know of the runtime. Unlike the rest, this is private to each process.
#pragma once

#include "live/limits.h"

#include <stdint.h>

// A hook's call into the runtime carries one word: the event, and a number in the low 24 bits.
enum live_hook_event {
    LIVE_HOOK_ENTRY, // These four carry the function.
    LIVE_HOOK_LEAF_ENTRY,
    LIVE_HOOK_EXIT,
    LIVE_HOOK_LEAF_EXIT,
    LIVE_HOOK_ROLE, // Carries an enum live_role, and comes before the entry.
    LIVE_HOOK_TAIL, // The operand is the target.
    // Likewise. It carries the function's size, and above the word are 32 bits of its address.
    LIVE_HOOK_MAYBE_TAIL,
    LIVE_HOOK_SWITCH, // The operand is the new stack pointer. Carries its 16-bit adjustment.
    LIVE_HOOK_SAVING_SWITCH,
    LIVE_HOOK_BEFORE_SYSCALL,
    LIVE_HOOK_AFTER_SYSCALL,
    LIVE_HOOK_MARK,
    LIVE_HOOK_METHOD_ENTRY, // A managed method's. The operand is the stack pointer at its entry.
    LIVE_HOOK_METHOD_EXIT,
};

// Functions whose every call the runtime must see.
enum live_role {
    LIVE_ROLE_NONE,
    LIVE_ROLE_GATE,
    LIVE_ROLE_RENEW_OBJECT,
    LIVE_ROLE_SPIN_LOCK,
    LIVE_ROLE_SPIN_UNLOCK,
    LIVE_ROLE_READ_VARIABLE,
};

struct live_frame {
    // The stack pointer at entry. One less marks the frame as stamped, which sends its exit to the
    // runtime. Hooks write only this and the row: the rest is valid in stamped frames alone.
    uintptr_t sp;
    alignas(8) uint32_t row; // In bytes. Row 0 has no slots.
    uint32_t path;
    uint64_t start;
    uint32_t outer_timed_depth;
    uint32_t edge : 24; // The path that counted the call, which may be folded into `path`.
    uint32_t flags : 8;
};

enum { LIVE_TAIL_TARGETS = 256 };

// Hooks say whose code is running, for the ticker to glimpse from outside. The word is a row, or a
// function's number shifted left and marked, or in an entry hook anything with the low bit set.
enum live_running {
    LIVE_RUNNING_HOOK = 1,
    LIVE_RUNNING_FUNCTION = 2,
    LIVE_RUNNING_SHIFT = 2,
};

static inline uint32_t live_running_function(uint32_t function)
{
    return function << LIVE_RUNNING_SHIFT | LIVE_RUNNING_FUNCTION;
}

// A thread's, found through GS.
struct live_hook_state {
    uint64_t top, last_frame; // Of struct live_frame.
    uint64_t slots;
    uint32_t seen_clock;
    // The locking function that was entered last, and its first two arguments.
    uint32_t lock_kind;
    uint64_t lock_arguments[2];
    uint32_t running, unused;                 // See enum live_running.
    uint64_t tail_targets[LIVE_TAIL_TARGETS]; // Known to be instrumented, by address / 16.
};

// The four bytes before an entry hook.
enum { LIVE_ENTRY_SIGNATURE = 0x74666577 };

// A hook that must keep the red zone moves the stack pointer down by this much. It leaves the
// event at the new pointer and the operand above it, and the stub moves the pointer back.
enum { LIVE_FAR_HOOK_BYTES = 144 };
