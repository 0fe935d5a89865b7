// What registers hold, as far as it tells stack heights, stack switches, jump tables and the
// numbers of system calls.
#pragma once

#include "arch/body.h"

enum value_kind {
    VALUE_OPAQUE,
    VALUE_UNSURE, // Whatever it was where control came from, which is not known.
    VALUE_NUMBER,
    VALUE_ADDRESS,
    // For these three, `number` is the table's address, or zero.
    VALUE_TABLE_POINTER,
    VALUE_TABLE_OFFSET,
    VALUE_TABLE_TARGET,
    VALUE_COMPUTED_CODE,
    // For these three, it is an offset from the anchor.
    VALUE_STACK,
    VALUE_SHIFTED_STACK, // The sum of a stack address and something unknown.
    VALUE_FOREIGN_STACK,
};

struct value {
    int32_t number;
    // Zero for the stack pointer at the entry. Otherwise it names the place where the offset from
    // that was lost.
    uint32_t anchor : 28;
    uint32_t kind : 4;
};

struct machine {
    struct value registers[X86_REGISTER_COUNT];
    uint64_t reused_slots; // Of the first slots, those that every path has overwritten.
    uint32_t defined;      // On every path from the entry.
    uint32_t fresh;        // Set since the last call, and to a stack address on all paths or none.
    bool saved_stack;      // A stack address has gone to memory outside the frame since then.
    bool had_frame, is_guessed, is_doubtful;
};

// Slots of the frame that hold stack addresses anywhere in the function.
struct frame_slot {
    struct value address, value;
};

struct evaluator {
    struct body *body;
    VEC(struct frame_slot) slots;
    bool tracks_slots;
};

static inline bool value_is_stack(struct value value)
{
    return value.kind >= VALUE_STACK;
}

static inline bool value_equal(struct value a, struct value b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

int32_t machine_height(const struct machine *machine);

// The value of the instruction's source operand.
struct value evaluate_source(const struct evaluator *, const struct machine *,
                             const struct x86_instruction *);

// Applies the node to the machine, and gives it ROLE_SWITCH if it changes stacks.
void evaluate(struct evaluator *evaluator, struct machine *machine, uint32_t node);

// Widens `into`, the state at the node, so that it covers `from` too. True if it changed.
bool machine_merge(struct machine *into, const struct machine *from, uint32_t node);
