// Threads end without returning, and so does the process. Nothing that they did is lost.
// expect: main { leaf ends_process } exits { leave { leaf } } victim { leaf }
// holds: ends_process
// status: 9
#include "windows_tiny.h"

static volatile int is_ready;

LEAF(leaf)

NOINLINE void leave(void)
{
    leaf();
    ExitThread(4);
}

NOINLINE DWORD WINAPI exits(void *unused)
{
    TOUCH();
    leave();
    return 0;
}

NOINLINE DWORD WINAPI victim(void *unused)
{
    leaf();
    for (is_ready = 1;;)
        TOUCH();
}

NOINLINE void ends_process(void)
{
    STRETCH();
    TerminateProcess(GetCurrentProcess(), 9);
}

int main(void)
{
    CHECK(join_thread(start_thread(exits, NULL)) == 4);
    HANDLE thread = start_thread(victim, NULL);
    while (!is_ready)
        Sleep(1);
    CHECK(TerminateThread(thread, 6) && join_thread(thread) == 6);
    leaf();
    ends_process();
}
