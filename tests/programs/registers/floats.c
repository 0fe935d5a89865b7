// expect: main { blend:100000 extended:100000 pair:100000 }
#include "tiny.h"

struct pair {
    double real;
    long whole;
};

NOINLINE double blend(double a, float b, double c, double d, double e, double f, double g, double h,
                      double on_stack)
{
    return a + b * c - d / e + f * g - h + on_stack;
}

NOINLINE long double extended(long double x)
{
    TOUCH();
    return x * 1.000001L + 1;
}

NOINLINE struct pair pair(double x, long n)
{
    TOUCH();
    return (struct pair){x / 3, n * 3};
}

int main(void)
{
    double sum = 0;
    long double product = 1;
    for (int i = 0; i < 100000; i++) {
        sum += blend(i, 2, 3, i, 5, 6, 7, 8, i);
        product = extended(product);
        struct pair both = pair(sum, i);
        sum = both.real + both.whole;
    }
    printf("%a %La\n", sum, product);
}
