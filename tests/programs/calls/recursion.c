// calls: fibonacci:21891 even:51 odd:50 bottom
// holds: bottom
// output: 6765
#include "tiny.h"

NOINLINE int fibonacci(int n)
{
    int sum = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    TOUCH();
    return sum;
}

NOINLINE void bottom(void)
{
    STRETCH();
}

void odd(int n);

NOINLINE void even(int n)
{
    if (n)
        odd(n - 1);
    else
        bottom();
    TOUCH();
}

NOINLINE void odd(int n)
{
    even(n - 1);
    TOUCH();
}

int main(void)
{
    printf("%d\n", fibonacci(20));
    even(100);
}
