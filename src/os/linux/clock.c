#include "os/clock.h"

#include <time.h>

static uint64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

uint64_t os_monotonic_ns(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

uint64_t os_unix_time_ns(void)
{
    return read_ns(CLOCK_REALTIME);
}

void os_sleep_ns(uint64_t ns)
{
    nanosleep(&(struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)}, nullptr);
}
