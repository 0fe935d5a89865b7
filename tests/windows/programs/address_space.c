// Starts as many idle threads as the argument says, and prints the megabytes of address space in
// use.
#include "windows/windows_tiny.h"

static HANDLE started;

NOINLINE DWORD WINAPI idle(void *unused)
{
    ReleaseSemaphore(started, 1, NULL);
    return SleepEx(INFINITE, FALSE);
}

int main(int argc, char **argv)
{
    started = CreateSemaphoreA(NULL, 0, 1, NULL);
    for (int i = atoi(argv[1]); i > 0; i--) {
        start_thread(idle, NULL);
        WaitForSingleObject(started, INFINITE);
    }
    MEMORY_BASIC_INFORMATION region;
    size_t used = 0;
    for (char *at = NULL; VirtualQuery(at, &region, sizeof region); at += region.RegionSize)
        used += region.State == MEM_FREE ? 0 : region.RegionSize;
    printf("%u\n", (unsigned)(used >> 20));
}
