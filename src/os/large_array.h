#pragma once

#include <stddef.h>

// Like memory_zeroed, for an array that may take many megabytes and will all be used: its pages are
// mapped in one go, rather than by a fault or two each. Free it with free().
void *os_large_array(size_t count, size_t item_size) __attribute__((returns_nonnull));
