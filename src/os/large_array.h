#pragma once

#include <stddef.h>

// Like memory_zeroed, for an array that may take many megabytes: asks for large pages, which cost
// far fewer faults and TLB misses. Free it with free().
void *os_large_array(size_t count, size_t item_size) __attribute__((returns_nonnull));
