// expect: main { sum:1000 }
// output: 511500
#include "tiny.h"

#include <stdarg.h>

NOINLINE double sum(int pairs, ...)
{
    va_list list;
    va_start(list, pairs);
    double total = 0;
    while (pairs--) {
        total += va_arg(list, int);
        total += va_arg(list, double);
    }
    va_end(list);
    return total;
}

int main(void)
{
    double total = 0;
    for (int i = 0; i < 1000; i++)
        total += sum(3, i, 0.5, 2, 1.5, 3, 5.0);
    printf("%.0f\n", total);
}
