// What to write into a module, for any choice of its functions and any load address. A plan is
// flat arrays with no pointers, so it can be used straight from a mapped file.
#pragma once

#include "arch/code_image.h"
#include "arch/patch.h"

// Changes with the planner's source code. It is part of a cached plan's name.
extern const char plan_version[];

// Why a function cannot be PATCH_FULL.
enum plan_reason {
    REASON_NONE,
    REASON_NO_ROOM,
    REASON_DATA_IN_CODE,
    REASON_OVERLAPPING_CODE,
    REASON_UNKNOWN_TARGETS,
    REASON_NOT_CALLED,
    REASON_ODD_STACK,
    REASON_PASSES_FLAGS,
    REASON_REARRANGED,
    REASON_UNTOUCHABLE,
    REASON_DOUBTFUL,
    REASON_TOO_LARGE,
};

const char *plan_reason_text(enum plan_reason reason);

struct plan_function {
    uint32_t address;
    uint32_t first_step, step_count; // Its steps and doors count steps from here,
    uint32_t first_site;             // and sites from here.
    uint32_t code_bytes;             // At most, in the trampoline, without hooks.
    uint32_t hook_count;             // At most.
    uint32_t lender;                 // The function whose spare bytes it uses, or NO_INDEX.
    uint16_t dead_at_entry, dead_at_exit, dead_at_tail;
    uint8_t highest_mode, reason;
    bool is_leaf, is_thunk, has_watched_sites;
    uint8_t unused;
};

// A trampoline is a run of steps. Control falls from one to the next.
enum plan_step_kind {
    STEP_COPY,           // `argument` has a bit for each offset where an instruction starts.
    STEP_COPY_RELATIVE,  // One instruction, with a distance from rip at offset `detail`.
    STEP_COPY_RELOCATED, // One instruction. `argument` has a bit for each word to relocate.
    STEP_CALL,           // Pushes its own end, and jumps to the address `argument`.
    STEP_INDIRECT_CALL,  // Likewise, through the site `argument`.
    // These four jump under the condition `detail`.
    STEP_JUMP_TO_STEP,
    STEP_JUMP_TO_ADDRESS,
    STEP_TAIL,       // To the entry of the function `argument`; unconditional.
    STEP_TAIL_OTHER, // To the site `argument`: an import's stub, or no known code; unconditional.
    STEP_RETURN,     // A plain `ret`.
    STEP_ENTRY,
    STEP_LEAVE,
    // `argument` is a site.
    STEP_INDIRECT_TAIL,
    STEP_MAYBE_TAIL,
    STEP_SWITCH,
    // `argument` is the number.
    STEP_BEFORE_SYSCALL,
    STEP_AFTER_SYSCALL,
    STEP_MARK,
};

struct plan_step {
    uint32_t address; // Of the instruction that it stands for.
    uint32_t argument;
    uint8_t kind, length, detail;
    bool is_detached; // Nothing falls into it, so it can be left out when it needs no hook.
};

// The operand of a hook. With a base of X86_ABSOLUTE, the displacement is an address in the image.
struct plan_site {
    int32_t displacement;
    uint32_t target; // For STEP_TAIL_OTHER.
    int16_t stack_adjustment;
    uint8_t base, index, scale, segment_prefix;
    bool is_memory : 1, is_relocated : 1, saves_old_stack : 1;
    uint8_t unused;
};

// An edit of the original code.
enum plan_door_kind {
    DOOR_JUMP,     // Five bytes that jump to the step `target`.
    DOOR_HOP,      // Two bytes that jump to the address `target`, which holds a DOOR_JUMP.
    DOOR_DISTANCE, // The last four bytes of a jump, which now goes to the step `target`.
    DOOR_CALL,     // The last four bytes of a call to the function `target`.
    DOOR_NO_OP,    // One byte, before one of the first two.
};

struct plan_door {
    uint32_t address;
    uint32_t target;
    uint32_t function : 29, kind : 3;
};

// Control passes from one function to another with no call.
struct plan_link {
    uint32_t from, to;
};

#define PLAN_ARRAY(type)                                                                           \
    struct {                                                                                       \
        const type *items;                                                                         \
        size_t count;                                                                              \
    }

struct plan {
    const struct code_image *image;             // Only its base and regions are used.
    PLAN_ARRAY(struct plan_function) functions; // In rising order of address.
    PLAN_ARRAY(struct plan_step) steps;
    PLAN_ARRAY(struct plan_site) sites;
    PLAN_ARRAY(struct plan_door) doors; // In rising order of address.
    PLAN_ARRAY(struct plan_link) links; // In rising order of `from`.
};

// The function whose entry is at the address, or NO_INDEX.
uint32_t plan_function_at(const struct plan *plan, uint32_t address);

// See planned_module_settle_modes.
void plan_settle_modes(const struct plan *plan, const bool *untouchable, uint8_t *modes);
