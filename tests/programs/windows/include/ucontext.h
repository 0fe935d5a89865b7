// Contexts as Win32 fibers, which bring their own stacks.
#pragma once

#include <weft.h>
#include <windows.h>

typedef struct ucontext {
    void *fiber;
    void (*entry)(void);
    struct ucontext *uc_link;
    struct {
        void *ss_sp;
        size_t ss_size;
    } uc_stack;
} ucontext_t;

WEFT_NO_PROFILE static void WINAPI run_context(void *argument)
{
    ucontext_t *context = (ucontext_t *)argument;
    context->entry();
    SwitchToFiber(context->uc_link->fiber);
}

#define getcontext(context) ((void)0)

// A context that is made again gives up its suspended fiber, whose stack the next may get.
static inline void makecontext(ucontext_t *context, void (*entry)(void), int argument_count)
{
    if (context->fiber)
        DeleteFiber(context->fiber);
    context->entry = entry;
    context->fiber = CreateFiber(context->uc_stack.ss_size, run_context, context);
}

static inline void swapcontext(ucontext_t *from, const ucontext_t *to)
{
    from->fiber = IsThreadAFiber() ? GetCurrentFiber() : ConvertThreadToFiber(NULL);
    SwitchToFiber(to->fiber);
}
