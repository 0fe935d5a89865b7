// Turns a plan into trampolines, and the edits that lead to them, for one load address.
#pragma once

#include "arch/hook.h"

struct plan;

enum patch_mode {
    PATCH_UNCHANGED, // Nothing is written for the function.
    PATCH_WATCHED,   // Only its stack switches, system calls and marks are hooked.
    PATCH_BORROWED,  // Its exits too, with HOOK_BORROWED.
    PATCH_FULL,      // Its entry too.
};

struct patch_request {
    const struct plan *plan;
    uint64_t load_bias;
    // One enum patch_mode for each function: what the process has, and what it is to have. Only
    // functions whose mode rises are written. Older trampolines stay valid.
    const uint8_t *present_modes, *wanted_modes;
    // Whether a system call needs hooks. A number of -1 is one that is not a constant.
    bool (*hooks_before_syscall)(int32_t number);
    bool (*hooks_after_syscall)(int32_t number);
    hook_writer *write_hook;
    void *hook_context;
};

struct patch_edit {
    uint64_t address; // In the process.
    uint8_t size;
    uint8_t bytes[23];
};

// From this offset in the trampolines up to the next origin, a backtrace is true if it starts
// from `address` instead. For a displaced instruction, that is exactly where it came from.
struct patch_origin {
    uint32_t trampoline_offset;
    int32_t address; // Relative to the trampolines' start.
};

struct patch {
    struct code_buffer trampolines;
    VEC(struct patch_edit) edits;     // In rising order of address.
    VEC(struct patch_origin) origins; // In rising order of offset.
    uint32_t unseen_returns;          // How many tail jumps got HOOK_LEAVE.
};

// An upper bound, found quickly. Zero when there is nothing to write.
uint64_t patch_trampoline_bytes(const struct patch_request *request);

// `trampoline_address` must be within 2 GB of all of the module.
void patch_build(const struct patch_request *request, uint64_t trampoline_address, struct patch *);
void patch_free(struct patch *patch);
