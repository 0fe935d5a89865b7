#pragma once

#include "tiny.h"

#include <windows.h>

INLINE HANDLE start_thread(LPTHREAD_START_ROUTINE entry, void *argument)
{
    HANDLE thread = CreateThread(NULL, 0, entry, argument, 0, NULL);
    CHECK(thread);
    return thread;
}

INLINE DWORD join_thread(HANDLE thread)
{
    DWORD status;
    CHECK(WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0);
    CHECK(GetExitCodeThread(thread, &status) && CloseHandle(thread));
    return status;
}

INLINE PROCESS_INFORMATION start_process(const char *path, const char *arguments, DWORD flags)
{
    char line[1000];
    snprintf(line, sizeof line, "\"%s\" %s", path, arguments);
    PROCESS_INFORMATION child;
    STARTUPINFOA start = {sizeof start};
    CHECK(CreateProcessA(NULL, line, NULL, NULL, TRUE, flags, NULL, NULL, &start, &child));
    return child;
}

INLINE DWORD join_process(PROCESS_INFORMATION child)
{
    DWORD status;
    CHECK(WaitForSingleObject(child.hProcess, INFINITE) == WAIT_OBJECT_0);
    CHECK(GetExitCodeProcess(child.hProcess, &status));
    return status;
}
