#pragma once

#include "tiny.h"

#include <time.h>

INLINE int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

// Gives the time that it really took.
INLINE int64_t spin_ms(int milliseconds)
{
    int64_t start_ns = now_ns(), elapsed_ns;
    do {
        for (int i = 0; i < 1000; i++)
            TOUCH();
    } while ((elapsed_ns = now_ns() - start_ns) < milliseconds * 1000000L);
    return elapsed_ns;
}
