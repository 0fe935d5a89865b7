// expect: DllMain:4 { dll_attached dll_sees_thread dll_detached } main worker { dll_work }
// links: dll_main.c
#include "windows_tiny.h"

void dll_work(void);

NOINLINE DWORD WINAPI worker(void *unused)
{
    dll_work();
    return 0;
}

int main(void)
{
    join_thread(start_thread(worker, NULL));
}
