// expect: main { fail:300000 }
#include "tiny.h"

#include <errno.h>

NOINLINE void fail(int code)
{
    errno = code;
}

int main(void)
{
    for (int i = 0; i < 300000; i++) {
        fail(i);
        CHECK(*(volatile int *)&errno == i);
    }
}
