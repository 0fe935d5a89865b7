// Finds suspended stacks by address. A stack is listed under the page where it started, and the
// page where it was last saved. Listings outlast a resumption, so a switch seldom changes one.
#pragma once

#include "runtime/state.h"

enum { DIRECTORY_PAGE_BITS = 12, DIRECTORY_HINT_BITS = 15 };

// Whether the stack could be found if it were saved at `sp`.
static inline bool directory_is_listed(const struct stack *stack, uint64_t sp)
{
    return (uint32_t)(sp >> DIRECTORY_PAGE_BITS) == stack->listed_page ||
           (stack->listed_page && !((sp ^ stack->start_sp) >> DIRECTORY_PAGE_BITS));
}

// The stack that was last saved at `sp` or a return address below it; or another, or null.
static inline struct stack **directory_hint(uint64_t sp)
{
    extern struct stack *directory_hints[];
    return &directory_hints[live_scatter((uint32_t)((sp + 8) >> 4), DIRECTORY_HINT_BITS)];
}

void directory_list(struct stack *stack, uint64_t sp);
void directory_remove(struct stack *stack);

// The suspended stack that was saved at `sp`, give or take a return address.
struct stack *directory_find_saved(uint64_t sp);

// A suspended fiber that started so near `sp` that a new one there must have replaced it.
struct stack *directory_find_replaced(uint64_t sp);

// A suspended fiber that started between two addresses.
struct stack *directory_find_started(uint64_t low, uint64_t high);

// The innermost suspended stack that has a live frame around `sp`.
struct stack *directory_find_around(uint64_t sp);

static inline bool stack_was_saved_at(const struct stack *stack, uint64_t sp)
{
    // A shallow fiber is saved near its start, where a new fiber on the same memory starts too.
    return stack->is_suspended && sp - stack->saved_sp <= 16 &&
           (sp != stack->start_sp || sp == stack->saved_sp);
}

// A little above where it started, as code may pop what was prepared for it.
static inline uint64_t stack_high_sp(const struct stack *stack)
{
    return stack->start_sp + 128;
}
