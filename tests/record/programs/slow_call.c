// One call among millions of fast ones on the same path is slow. Prints how long it took.
#include "clock.h"

NOINLINE void usually_fast(int slow)
{
    if (slow)
        for (int i = 0; i < 8; i++)
            STRETCH();
    TOUCH();
}

LEAF(always_fast)

NOINLINE void loop(void)
{
    for (int i = 0; i < 3000000; i++) {
        int slow = i == 2000000;
        int64_t start_ns = slow ? now_ns() : 0;
        usually_fast(slow);
        always_fast();
        if (slow)
            printf("%ld\n", now_ns() - start_ns);
    }
}

int main(void)
{
    loop();
}
