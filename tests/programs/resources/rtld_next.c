// dlsym finds its caller from the return address.
// expect: main { atoi }
// flags: -fno-builtin -D__NO_INLINE__
// not: static lto windows
// output: 43
#include "tiny.h"

#include <dlfcn.h>

NOINLINE int atoi(const char *text)
{
    int (*next)(const char *) = (int (*)(const char *))dlsym(RTLD_NEXT, "atoi");
    CHECK(next && next != atoi);
    return next(text) + 1;
}

int main(void)
{
    printf("%d\n", atoi("42"));
}
