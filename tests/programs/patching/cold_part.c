// gcc moves the unlikely branch to a symbol of its own, split.cold.
// expect: main { split:10 { rare:2 usual:8 } }
// absent: split.cold
// holds: main
#include "tiny.h"

LEAF(usual)

__attribute__((cold)) NOINLINE void rare(void)
{
    TOUCH();
}

NOINLINE int split(int i)
{
    if (i % 5 == 4) {
        rare();
        TOUCH();
        return i * 7;
    }
    usual();
    return i;
}

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 10; i++)
        sum += split(i);
    STRETCH();
    printf("%d\n", sum);
}
