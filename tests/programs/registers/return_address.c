// A call at the very start of a function is displaced, and still pushes its own return address.
// expect: main { calls_first { who_called } }
// not: lto
#include "tiny.h"

NOINLINE void *who_called(void)
{
    TOUCH();
    return __builtin_return_address(0);
}

char *calls_first(void);
ASM_FUNCTION(calls_first, "push %rbx; call who_called; pop %rbx; ret");

int main(void)
{
    CHECK(calls_first() == (char *)calls_first + 6);
}
