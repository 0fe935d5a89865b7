// expect: main { choose:90 { left:10 right:10 } }
#include "tiny.h"

NOINLINE int left(int x)
{
    TOUCH();
    return x + 1;
}

NOINLINE int right(int x)
{
    TOUCH();
    return x - 1;
}

NOINLINE int choose(int which, int x)
{
    switch (which) {
    case 0:
        return x;
    case 1:
        return left(x);
    case 2:
        return -x;
    case 3:
        x *= 5; // Falls through.
    case 4:
        return x + 9;
    case 5:
        return right(x);
    case 6:
        return 0;
    case 7:
        return x << 3;
    }
    return 1;
}

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 90; i++)
        sum += choose(i % 9, i);
    printf("%d\n", sum);
}
