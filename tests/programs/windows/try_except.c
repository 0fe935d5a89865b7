// A hardware fault and a raised exception pass through a __finally to an __except.
// expect: main { guarded:2 { middle:2 after:2 } }
// calls: load raises cleanup:2 filter:2
// holds: guarded
// flags: -fms-extensions
// only: clang
// not: win32
#include "windows_tiny.h"

static int *volatile nowhere;

LEAF(cleanup)
LEAF(after)

NOINLINE int load(int *from)
{
    return *from + touched;
}

NOINLINE void raises(void)
{
    RaiseException(0xE0000001, 0, 0, NULL);
    TOUCH();
}

NOINLINE void middle(int is_fault)
{
    __try {
        if (is_fault)
            touched = load(nowhere);
        else
            raises();
    } __finally {
        cleanup();
    }
}

NOINLINE int filter(DWORD code)
{
    printf("%lx\n", code);
    return EXCEPTION_EXECUTE_HANDLER;
}

NOINLINE void guarded(int is_fault)
{
    __try {
        middle(is_fault);
    } __except (filter(GetExceptionCode())) {
        STRETCH();
    }
    after();
}

int main(void)
{
    guarded(1);
    guarded(0);
}
