// Frame-based SEH, as Delphi and MSVC use it: a record on the stack, in the chain at fs:0.
// expect: main { guarded:3 { middle:3 { store:3 } after:3 } }
// calls: handler:3
// holds: guarded
// not: win64
#include "windows_tiny.h"

static int *volatile nowhere;
static void *back[5];

LEAF(after)

NOINLINE void store(int *to)
{
    *to = 1;
    TOUCH();
}

NOINLINE void middle(void)
{
    store(nowhere);
    TOUCH();
}

NOINLINE int handler(EXCEPTION_RECORD *exception, void *record, CONTEXT *context, void *unused)
{
    CHECK(exception->ExceptionCode == EXCEPTION_ACCESS_VIOLATION);
    __builtin_longjmp(back, 1);
}

NOINLINE void guarded(void)
{
    volatile DWORD record[] = {__readfsdword(0), (DWORD)handler};
    __writefsdword(0, (DWORD)record);
    if (!__builtin_setjmp(back))
        middle();
    __writefsdword(0, record[0]);
    STRETCH();
    after();
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        guarded();
}
