// A fiber that returns, or deletes itself, ends the thread that it is on.
// expect: main { after } carrier:2 returns { leaf } deletes_itself { leaf }
// fibers: returns deletes_itself
#include "windows_tiny.h"

LEAF(leaf)
LEAF(after)

NOINLINE void WINAPI returns(void *unused)
{
    leaf();
}

NOINLINE void WINAPI deletes_itself(void *unused)
{
    leaf();
    DeleteFiber(GetCurrentFiber());
    abort();
}

NOINLINE DWORD WINAPI carrier(void *entry)
{
    ConvertThreadToFiber(NULL);
    SwitchToFiber(CreateFiber(0, (LPFIBER_START_ROUTINE)entry, NULL));
    abort();
}

int main(void)
{
    join_thread(start_thread(carrier, returns));
    join_thread(start_thread(carrier, deletes_itself));
    after();
}
