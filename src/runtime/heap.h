// Private memory, without locks. Small blocks are reused but never unmapped, so a stale pointer
// to one can still be read.
#pragma once

#include <stddef.h>

// Not zeroed. Null when there is no memory.
void *heap_alloc(size_t bytes);
void heap_free(void *block, size_t bytes);

// The compiler may call these of its own accord.
void *memset(void *to, int byte, size_t size);
void *memcpy(void *to, const void *from, size_t size);
