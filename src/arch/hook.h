// The code that goes into trampolines. The planner decides where hooks go; this is what they do.
// A hook preserves every register but those in `dead_registers`, and leaves the stack as it was.
#pragma once

#include "base/buffer.h"

enum hook_kind {
    // Flags and the red zone are dead at these four, as the calling convention has it.
    HOOK_ENTRY,  // Before a function's first instruction.
    HOOK_RETURN, // In place of a plain `ret`: the hook returns.
    HOOK_LEAVE,  // Before a direct tail jump whose return will not be seen, or a `ret N`.
    HOOK_TAIL,   // Before a tail jump to `operand`, through a register, memory or the PLT.
    // These keep the flags and the red zone.
    HOOK_MAYBE_TAIL,     // Before a jump to `operand` that may stay inside the function.
    HOOK_SWITCH,         // Before the stack pointer is loaded with `operand`, a foreign value.
    HOOK_BEFORE_SYSCALL, // Immediately before `syscall`.
    HOOK_AFTER_SYSCALL,  // Immediately after it.
    HOOK_MARK,           // In place of the no-op that weft.h emits.
};

// How the function that holds a hook keeps its frame.
enum hook_frame {
    HOOK_FRAMED, // The entry pushes a frame.
    // It has no call, loop, repeated string instruction, jump out or other hook, so it takes
    // nanoseconds, and the entry only counts.
    HOOK_LEAF,
    // It has no entry hook. Its exits end the frames of functions that tail-called it.
    HOOK_BORROWED,
};

enum { X86_NO_REGISTER = 16, X86_ABSOLUTE = 17 };

// A 64-bit value: a register, or memory. Registers go by their encoding, so rax is 0 and r15 is 15.
struct x86_operand {
    bool is_memory; // Otherwise the value is base + displacement.
    uint8_t base;   // X86_ABSOLUTE: `displacement` is an address in the process, in reach of rip.
    uint8_t index, scale;
    uint8_t segment_prefix; // 0 for none.
    int64_t displacement;
};

struct hook {
    enum hook_kind kind;
    enum hook_frame frame;
    uint32_t function;       // The index in the plan.
    uint16_t dead_registers; // A bit for each register that may be clobbered.
    struct x86_operand operand;
    int32_t syscall_number; // -1 when it is not a constant.
    // For a switch: whether the code saved the old stack pointer to come back to it, and by how
    // much the new one moves until control has been handed over (a `ret` included).
    bool saves_old_stack;
    int16_t stack_adjustment;
};

// Code that is being put together for `address` in the process.
struct code_buffer {
    struct buffer bytes;
    uint64_t address;
    bool is_32_bit;
};

// Appends the hook. Control falls out of its end, except for HOOK_RETURN. Gives the offset in
// `out` at which to enter it, which is its start for all but HOOK_ENTRY.
typedef size_t hook_writer(void *context, struct code_buffer *out, const struct hook *hook);

enum { HOOK_MAX_BYTES = 288 };

// The no-op of weft.h: nopl 0x74666577(%rax,%rax,1).
#define HOOK_MARK_BYTES "\x0f\x1f\x84\x00weft"
