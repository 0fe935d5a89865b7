// The filter of last resort still sees the callers of a fault at a function's first instruction.
// expect: main { outer { load } }
// calls: last_resort
// output: main is on the stack
// status: 5
// flags: -fno-omit-frame-pointer
#include "windows_tiny.h"

static int *volatile nowhere;
static void *in_main;

NOINLINE LONG WINAPI last_resort(EXCEPTION_POINTERS *exception)
{
    void *frames[60];
    for (int count = CaptureStackBackTrace(0, 60, frames, NULL); count--;)
        if (frames[count] == in_main)
            puts("main is on the stack");
    fflush(stdout);
    return EXCEPTION_EXECUTE_HANDLER;
}

NOINLINE int load(int *from)
{
    return *from + touched;
}

NOINLINE void outer(void)
{
    in_main = __builtin_return_address(0);
    touched = load(nowhere);
}

int main(void)
{
    SetUnhandledExceptionFilter(last_resort);
    outer();
    TOUCH();
}
