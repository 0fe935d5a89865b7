// The hooks may be what touches the guard page. The program still gets its exception.
// calls: descend:* handler
// status: 7
#include "windows_tiny.h"

NOINLINE LONG WINAPI handler(EXCEPTION_POINTERS *exception)
{
    CHECK(exception->ExceptionRecord->ExceptionCode == EXCEPTION_STACK_OVERFLOW);
    return TerminateProcess(GetCurrentProcess(), 7);
}

NOINLINE void descend(void)
{
    if (touched >= 0)
        descend();
    TOUCH();
}

int main(void)
{
    SetThreadStackGuarantee(&(ULONG){64 << 10});
    AddVectoredExceptionHandler(1, handler);
    descend();
}
