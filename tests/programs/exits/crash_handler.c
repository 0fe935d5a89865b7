// The fault is at the first instruction of `load`, and the handler still sees the callers.
// expect: main { outer }
// calls: load handler
// flags: -rdynamic
// output: outer main
// status: 3
// not: static lto
#include "tiny.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>

NOINLINE void handler(int number)
{
    void *frames[16];
    int count = backtrace(frames, 16);
    for (int i = 0; i < count; i++) {
        Dl_info found;
        if (!dladdr(frames[i], &found) || !found.dli_sname)
            continue;
        if (!strcmp(found.dli_sname, "outer"))
            printf("outer ");
        if (!strcmp(found.dli_sname, "main"))
            puts("main");
    }
    exit(3);
}

static int *volatile nowhere;

NOINLINE int load(int *from)
{
    return *from + touched;
}

NOINLINE void outer(void)
{
    touched = load(nowhere);
}

int main(void)
{
    signal(SIGSEGV, handler);
    outer();
}
