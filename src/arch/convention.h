// What the planner needs to know about an instruction set and its calling convention.
#pragma once

#include "arch/x86_write.h"

// A set of registers has a bit for each by its encoding, and these two for the status flags.
enum { X86_CARRY = 1 << 16, X86_OTHER_FLAGS = 1 << 17, X86_FLAGS = X86_CARRY | X86_OTHER_FLAGS };
enum { X86_REGISTER_COUNT = 16 };
#define X86_BIT(reg) (UINT32_C(1) << (reg))

struct convention {
    uint8_t word_size;
    uint32_t arguments;        // What a call to an unknown function may read.
    uint32_t hidden_arguments; // What a compiler passes as well, and a thunk must pass on.
    uint32_t results;
    uint32_t scratch; // What a callee need not preserve.
    bool callees_pop; // Their arguments, so the stack's height is not known after a call.
    bool hooks_syscalls;
    uint32_t syscall_scratch;
    int32_t signal_return_syscall;
    // Wine's system calls go through this address, and return to the `ret` after the `syscall`
    // that they stand in for.
    int32_t syscall_dispatcher;
    bool has_tables_in_code;
    bool has_frame_handlers;  // Exception handlers are linked into a list at fs:[0].
    bool unwinder_reads_code; // At a return address, to see whether that is in an epilogue.
    bool has_image_offsets;   // Tables are found by, and hold, offsets from the image's base.
};

extern const struct convention convention_linux_x64, convention_windows_x64, convention_windows_x86;
