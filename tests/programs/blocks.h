#pragma once

#include "tiny.h"

#include <sys/resource.h>

// How often the calling thread has given up its core.
INLINE long times_blocked(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}
