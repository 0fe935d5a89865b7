// The hooks' machine code. Each handles the common case inline, with its function's constants in
// it, and calls the runtime for the rest.
#pragma once

#include "arch/hook.h"

// How a system lets hooks reach the thread's state.
struct hook_system {
    uint8_t segment_prefix;
    uint8_t arguments[2]; // The registers of a function's first two.
    int32_t state;        // Where in the segment it starts.
    // Zero when the segment is weft's own, and hooks may use the red zone. Otherwise it is where
    // the state has the words of enum hook_scratch. Room there is scarce, so the state only points
    // to the tail targets, and it is all zero in a thread that the runtime has yet to meet.
    int32_t scratch;
};

enum hook_scratch { HOOK_SPILL, HOOK_EVENT = HOOK_SPILL + 2, HOOK_OPERAND };

// Where the runtime keeps things.
struct hook_runtime {
    struct hook_system system;
    uint64_t clock_address, near_thunk, far_thunk;
    uint32_t entry_signature;
    int32_t far_hook_bytes;
    // In the thread's state.
    int32_t top, last_frame, slots, seen_clock, lock_kind, lock_arguments, tail_targets;
    int32_t tail_target_count;
    int32_t running;
    uint8_t running_hook; // Its low byte during an entry hook.
    // In a frame, whose stack pointer comes first.
    int32_t frame_bytes, frame_row;
    // In a slot, whose function comes first.
    int32_t slot_bytes, slot_callee_row, slot_calls;
    int32_t
        row_bytes; // Rows are aligned to it, and a call is within that distance of its first slot.
};

enum hook_role_test {
    HOOK_ROLE_NEVER,
    HOOK_ROLE_ALWAYS,
    HOOK_ROLE_IF_NOT_POSITIVE, // These test the int that the first argument points to.
    HOOK_ROLE_IF_NEGATIVE,
};

// What is particular to one hook.
struct hook_subject {
    uint64_t event; // Passed to the runtime. Only far hooks pass the upper half.
    // Not 0: the function is a system call, and this goes to the runtime from inside its frame.
    uint32_t call_event;
    // The hook is called from inside a managed method, and its operand is the register that has the
    // stack pointer at the method's entry.
    bool sp_is_operand;
    // The rest is for entries.
    bool is_counted; // Otherwise the function is hooked for its lock or role alone.
    uint32_t function;
    uint32_t running; // What a leaf, which has no row, is known by.
    int32_t slot_offset;
    uint32_t lock_kind; // Not 0: the thread remembers it, and the first two arguments.
    enum hook_role_test role_test;
    uint32_t role_event;
};

// As a hook_writer does.
size_t x86_write_hook(struct code_buffer *out, const struct hook *hook,
                      const struct hook_runtime *runtime, const struct hook_subject *subject);

// A jump to any address, for hooks to call.
void x86_write_thunk(struct buffer *out, uint64_t target);
