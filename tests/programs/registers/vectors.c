// expect: main { scale:300000 }
// flags: -mavx
#include "tiny.h"

typedef double wide __attribute__((vector_size(32)));

NOINLINE wide scale(wide a, wide b)
{
    TOUCH();
    return a * 0.5 + b;
}

int main(void)
{
    wide sum = {1, 2, 3, 4};
    for (int i = 0; i < 300000; i++)
        sum = scale(sum, (wide){i, -i, 2 * i, 7});
    printf("%a %a %a %a\n", sum[0], sum[1], sum[2], sum[3]);
}
