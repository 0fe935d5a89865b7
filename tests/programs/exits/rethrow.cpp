// expect: main { passes_on:1000 { jumper:1000 { thrower:1000 } noted:1000 } caught:1000 }
#include "tiny.h"

LEAF(noted)
LEAF(caught)

NOINLINE void thrower(bool really)
{
    if (really)
        throw "up";
}

NOINLINE void jumper()
{
    TOUCH();
    thrower(touched);
}

NOINLINE void passes_on()
{
    try {
        jumper();
    } catch (...) {
        noted();
        throw;
    }
}

int main()
{
    for (int i = 0; i < 1000; i++) {
        try {
            passes_on();
        } catch (const char *) {
            caught();
        }
    }
}
