// A thread is stopped anywhere, in a hook or the runtime too, and always unwinds to its start.
// calls: main step:* leaf:*
// output: 0 stacks were cut short
// not: win32
#include "windows_tiny.h"

#include <weft.h>

static volatile DWORD64 in_worker;
static volatile int done;

LEAF(leaf)

NOINLINE void step(void)
{
    leaf();
    TOUCH();
}

NOINLINE void loop(void)
{
    step();
    for (in_worker = (DWORD64)__builtin_return_address(0); !done;) {
        for (int i = 0; i < 8; i++)
            step();
        weft_wake((const void *)&done); // Enters the runtime.
    }
}

NOINLINE DWORD WINAPI worker(void *unused)
{
    loop();
    return 0;
}

INLINE int reaches_worker(CONTEXT *context)
{
    for (int depth = 0; depth < 30 && context->Rip && context->Rip != in_worker; depth++) {
        DWORD64 base, frame;
        void *data;
        RUNTIME_FUNCTION *function = RtlLookupFunctionEntry(context->Rip, &base, NULL);
        if (function) {
            RtlVirtualUnwind(0, base, context->Rip, function, context, &data, &frame, NULL);
        } else {
            context->Rip = *(DWORD64 *)context->Rsp;
            context->Rsp += 8;
        }
    }
    return context->Rip == in_worker;
}

// Windows knows an epilogue that ends in a jump, as a tail call's does. Wine 8 does not.
INLINE int is_before_jump(const unsigned char *code)
{
    while (*code == 0x41 || (*code & 0xf8) == 0x58)
        code++;
    return *code == 0xe9 || *code == 0xeb;
}

int main(void)
{
    HANDLE thread = start_thread(worker, NULL);
    while (!in_worker)
        Sleep(1);
    int cut_short = 0;
    for (int i = 0; i < 100; i++) {
        CONTEXT context = {.ContextFlags = CONTEXT_FULL};
        CHECK(SuspendThread(thread) == 0 && GetThreadContext(thread, &context));
        cut_short +=
            !is_before_jump((const unsigned char *)context.Rip) && !reaches_worker(&context);
        ResumeThread(thread);
        Sleep(1);
    }
    done = 1;
    join_thread(thread);
    printf("%d stacks were cut short\n", cut_short);
}
