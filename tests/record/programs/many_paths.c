// Makes four million distinct call paths with no recursion, far past any budget.
#include "tiny.h"

LEAF(leaf)

#define FUNCTION(name, below)                                                                      \
    NOINLINE void name(void)                                                                       \
    {                                                                                              \
        below##0();                                                                                \
        below##1();                                                                                \
        below##2();                                                                                \
        below##3();                                                                                \
        TOUCH();                                                                                   \
    }
#define LEVEL(name, below)                                                                         \
    FUNCTION(name##0, below)                                                                       \
    FUNCTION(name##1, below) FUNCTION(name##2, below) FUNCTION(name##3, below)
#define z0 leaf
#define z1 leaf
#define z2 leaf
#define z3 leaf

// clang-format off
LEVEL(k, z) LEVEL(j, k) LEVEL(i, j) LEVEL(h, i) LEVEL(g, h) LEVEL(f, g) LEVEL(e, f) LEVEL(d, e)
LEVEL(c, d) LEVEL(b, c) FUNCTION(top, b)
    // clang-format on

    int main(void)
{
    top();
}
