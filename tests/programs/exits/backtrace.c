// expect: main { outer { inner { print_stack } } }
// flags: -rdynamic
// output: print_stack inner outer main
// not: static lto
#include "tiny.h"

#include <dlfcn.h>
#include <execinfo.h>

NOINLINE void print_stack(void)
{
    void *frames[16];
    CHECK(backtrace(frames, 16) > 4);
    for (int i = 0; i < 4; i++) {
        Dl_info found;
        CHECK(dladdr(frames[i], &found));
        printf("%s%c", found.dli_sname, i < 3 ? ' ' : '\n');
    }
}

NOINLINE void inner(void)
{
    print_stack();
    TOUCH();
}

NOINLINE void outer(void)
{
    inner();
    TOUCH();
}

int main(void)
{
    outer();
}
