// A stack switch written by hand, in the commonest form: push, swap the stack pointer, pop, return.
#pragma once

#include "tiny.h"

void switch_stack(void **save, void *load) __asm__("switch_stack");

#ifndef SWITCH_IS_ELSEWHERE
ASM_FUNCTION(switch_stack, "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
                           "mov %rsp, (%rdi); mov %rsi, %rsp\n"
                           "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
#endif

// Gives what to load so as to run `entry`, which must not return.
INLINE void *make_stack(void (*entry)(void), void *memory, size_t size)
{
    void **top = (void **)(((uintptr_t)memory + size) & ~(uintptr_t)15);
    top[-1] = NULL;
    top[-2] = (void *)entry;
    return top - 8;
}
