#include "tiny.h"

#include <windows.h>

LEAF(dll_attached)
LEAF(dll_sees_thread)
LEAF(dll_detached)
LEAF(dll_work)

NOINLINE BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *unused)
{
    if (reason == DLL_PROCESS_ATTACH)
        dll_attached();
    if (reason == DLL_THREAD_ATTACH)
        dll_sees_thread();
    if (reason == DLL_PROCESS_DETACH)
        dll_detached();
    return TRUE;
}
