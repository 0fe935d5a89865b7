// Making, growing and changing the stacks of frames.
#pragma once

#include "runtime/state.h"

// Null when there is no memory.
struct stack *stack_new(uint32_t root_path, uint64_t start_sp);
struct stack *stack_copy(const struct thread *owner);
void stack_free(struct stack *stack);

bool stack_grow(struct thread *thread);

// Makes the thread's hooks use the stack.
static inline void stack_mount(struct thread *thread, struct stack *stack)
{
    thread->stack = stack;
    thread->hooks.top = (uintptr_t)&stack->frames[stack->depth];
    thread->hooks.last_frame = (uintptr_t)&stack->frames[stack->capacity - 1];
    thread->published_depth = 0;
}

// Keeps the present stack's depth, and mounts another.
static inline void stack_change(struct thread *thread, struct stack *next)
{
    thread->stack->depth = top_depth(thread);
    stack_mount(thread, next);
}

// Ends all that is open on the thread's stack, which will not be used again.
void stack_finish(struct thread *thread);

// Ends the stack of a signal handler, and goes back to the one that it interrupted.
void stack_leave_handler(struct thread *thread);
