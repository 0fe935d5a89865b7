#include "os/large_array.h"

#include "base/memory.h"
#include "base/span.h"

#include <sys/mman.h>

enum { LARGE_PAGE_BYTES = 2 << 20 };

void *os_large_array(size_t count, size_t item_size)
{
    void *array = memory_zeroed(count, item_size);
    uintptr_t start = align_up((uintptr_t)array, LARGE_PAGE_BYTES);
    uintptr_t end = align_down((uintptr_t)array + count * item_size, LARGE_PAGE_BYTES);
    if (start < end)
        madvise((void *)start, end - start, MADV_HUGEPAGE); // Only advice, so failure is fine.
    return array;
}
