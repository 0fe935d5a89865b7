// Heap allocation that cannot fail: when memory runs out, weft says so and exits with 125.
// Sizes that come from a file must therefore be checked against the file first.
#pragma once

#include <stddef.h>
#include <stdlib.h>

void *memory_zeroed(size_t count, size_t item_size) __attribute__((returns_nonnull));
void *memory_resize(void *block, size_t count, size_t item_size) __attribute__((returns_nonnull));
