#include "base/memory.h"

#include <stdckdint.h>
#include <stdio.h>

static void *checked(void *block)
{
    if (!block) {
        fputs("weft: out of memory\n", stderr);
        _Exit(125);
    }
    return block;
}

void *memory_zeroed(size_t count, size_t item_size)
{
    return checked(calloc(count ? count : 1, item_size ? item_size : 1));
}

void *memory_resize(void *block, size_t count, size_t item_size)
{
    size_t size;
    if (ckd_mul(&size, count, item_size))
        return checked(nullptr);
    return checked(realloc(block, size ? size : 1));
}
