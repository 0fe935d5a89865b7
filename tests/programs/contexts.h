#pragma once

#include "tiny.h"

#include <ucontext.h>

enum { CONTEXT_STACK_BYTES = 64 * 1024 };

// `link` is where it goes when `entry` returns.
static inline void make_context(ucontext_t *context, void (*entry)(void), void *stack,
                                ucontext_t *link)
{
    getcontext(context);
    context->uc_stack.ss_sp = stack ? stack : malloc(CONTEXT_STACK_BYTES);
    context->uc_stack.ss_size = CONTEXT_STACK_BYTES;
    context->uc_link = link;
    makecontext(context, entry, 0);
}
