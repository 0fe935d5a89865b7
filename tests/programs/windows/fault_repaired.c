// A vectored handler makes the page writable, and the instruction that faulted runs again.
// expect: main { store:3 after }
// calls: handler:3
// holds: main
// output: 6
#include "windows_tiny.h"

static int *page;

LEAF(after)

NOINLINE void store(int *to, int value)
{
    *(volatile int *)to += value;
    TOUCH();
}

NOINLINE LONG WINAPI handler(EXCEPTION_POINTERS *exception)
{
    DWORD old;
    CHECK(exception->ExceptionRecord->ExceptionInformation[1] == (ULONG_PTR)page);
    CHECK(VirtualProtect(page, 1, PAGE_READWRITE, &old));
    return EXCEPTION_CONTINUE_EXECUTION;
}

int main(void)
{
    page = VirtualAlloc(NULL, 1, MEM_COMMIT | MEM_RESERVE, PAGE_READONLY);
    AddVectoredExceptionHandler(1, handler);
    for (int i = 1; i <= 3; i++) {
        DWORD old;
        store(page, i);
        VirtualProtect(page, 1, PAGE_READONLY, &old);
    }
    STRETCH();
    after();
    printf("%d\n", *page);
}
