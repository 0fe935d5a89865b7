#pragma once

#include <stdint.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

uint64_t os_monotonic_ns(void);
uint64_t os_unix_time_ns(void);
void os_sleep_ns(uint64_t ns);
