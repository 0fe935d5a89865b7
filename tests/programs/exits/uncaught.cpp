// expect: main { thrower }
// status: 134
// not: windows
#include "tiny.h"

NOINLINE void thrower()
{
    throw 1;
}

int main()
{
    thrower();
}
