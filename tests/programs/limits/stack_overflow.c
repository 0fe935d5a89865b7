// calls: descend:*
// status: 139
// only: gcc-O2 clang-O0
// not: windows
#include "tiny.h"

NOINLINE void descend(void)
{
    if (touched >= 0)
        descend();
    TOUCH();
}

int main(void)
{
    descend();
}
