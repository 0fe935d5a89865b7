#include "os/large_array.h"

#include "base/memory.h"
#include "base/span.h"

#include <sys/mman.h>

enum { PAGE_BYTES = 4096, WORTH_A_CALL_BYTES = 1 << 20 };

void *os_large_array(size_t count, size_t item_size)
{
    void *array = memory_zeroed(count, item_size);
    uintptr_t start = align_up((uintptr_t)array, PAGE_BYTES);
    uintptr_t end = align_down((uintptr_t)array + count * item_size, PAGE_BYTES);
    if (start + WORTH_A_CALL_BYTES < end)
        madvise((void *)start, end - start, MADV_POPULATE_WRITE); // On failure, faults do it.
    return array;
}
