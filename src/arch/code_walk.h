// Follows control through bytes that nothing describes. A walk can be taken back, so an address
// can be tried as code.
#pragma once

#include "arch/survey.h"

// Bytes of code that no range covers and that are not just padding.
struct gap {
    uint32_t start, end;
};

struct code_walk {
    struct survey *survey;
    struct x86_decoder *decoder;
    VEC(struct gap) gaps;
    struct address_set starts, covered; // The first byte of each walked instruction, and all.
    struct address_set jump_targets;
    struct address_set loaded; // Instructions read from there.
    address_list callees;      // And targets in other gaps, of the walks that were kept.
    int64_t tries_left;        // In instructions.
    // Of the last walk.
    VEC(struct x86_instruction) steps;
    address_list pending, targets;
};

void code_walk_init(struct code_walk *walk, struct survey *survey);
void code_walk_deinit(struct code_walk *walk);

const struct gap *code_walk_gap_at(const struct code_walk *walk, uint32_t address);

void code_walk_decode(const struct code_walk *walk, const struct gap *gap, uint32_t address,
                      struct x86_instruction *out);

// Walks from an address that is known to be code, as far as that goes.
void code_walk_sure(struct code_walk *walk, const struct gap *gap, uint32_t address);

// True when all that the address leads to looks like code. Then one of the next two must follow.
bool code_walk_try(struct code_walk *walk, const struct gap *gap, uint32_t address);
void code_walk_keep(struct code_walk *walk);
void code_walk_undo(struct code_walk *walk);

// Replaces `targets` with the places in the gap that the instruction leads to other than by a call:
// by a jump, through a table of pointers, or as a handler or a continuation that it pushes.
void code_walk_find_targets(struct code_walk *walk, const struct gap *gap,
                            const struct x86_instruction *x);
