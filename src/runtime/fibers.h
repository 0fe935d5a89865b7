// Following the stack pointer when it leaps: to another fiber, or up its own stack.
#pragma once

#include "runtime/state.h"

struct leap {
    uint64_t from_sp, to_sp;
    uint64_t final_sp;    // Once control has been handed over.
    bool saves_old_stack; // A swap, as opposed to a longjmp or a throw.
};

void fibers_leap(struct thread *thread, struct leap leap);

// Makes a swap that needs neither the real clock nor an event, and tells the recorder where the
// thread then stands. False when it is not such a swap.
bool fibers_swap_quickly(struct thread *thread, uint64_t from_sp, uint64_t to_sp,
                         uint64_t final_sp);

// A hook has found the stack pointer above the top frame, so a leap went unseen.
void fibers_find_stack(struct thread *thread, uint64_t sp);

// The fiber's first instrumented function names it.
void fibers_note_entry(struct thread *thread, uint32_t function);

// Frees a stack that is on no thread, if it is suspended and nobody else claims it first.
void fibers_retire(struct thread *thread, struct stack *stack);
