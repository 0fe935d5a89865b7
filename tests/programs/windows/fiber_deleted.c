// Suspended fibers are deleted, by another thread too, and new ones get their memory.
// expect: main remover:20 deep:20 { middle:20 { park:20 } } shallow:20 { park:20 }
// fibers: deep:20 shallow:20
// holds: main
#include "windows_tiny.h"

static void *caller;

NOINLINE void park(void)
{
    SwitchToFiber(caller);
    abort();
}

NOINLINE void middle(void)
{
    TOUCH();
    park();
}

NOINLINE void WINAPI deep(void *unused)
{
    TOUCH();
    middle();
}

NOINLINE void WINAPI shallow(void *unused)
{
    TOUCH();
    park();
}

NOINLINE DWORD WINAPI remover(void *fiber)
{
    DeleteFiber(fiber);
    return 0;
}

int main(void)
{
    caller = ConvertThreadToFiber(NULL);
    for (int i = 0; i < 20; i++) {
        void *first = CreateFiber(0, deep, NULL);
        SwitchToFiber(first);
        DeleteFiber(first);
        void *second = CreateFiber(0, shallow, NULL);
        SwitchToFiber(second);
        join_thread(start_thread(remover, second));
    }
    CHECK(ConvertFiberToThread());
    STRETCH();
}
