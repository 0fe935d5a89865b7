// A TLS callback runs before the entry point, and at the start and end of each thread.
// expect: callback:* { attached thread_attached thread_detached } main worker
#include "windows_tiny.h"

LEAF(attached)
LEAF(thread_attached)
LEAF(thread_detached)

NOINLINE void NTAPI callback(void *module, DWORD reason, void *unused)
{
    if (reason == DLL_PROCESS_ATTACH)
        attached();
    if (reason == DLL_THREAD_ATTACH)
        thread_attached();
    if (reason == DLL_THREAD_DETACH)
        thread_detached();
}

__attribute__((section(".CRT$XLB"), used)) const PIMAGE_TLS_CALLBACK registered = callback;

NOINLINE DWORD WINAPI worker(void *unused)
{
    TOUCH();
    return 0;
}

int main(void)
{
    join_thread(start_thread(worker, NULL));
}
