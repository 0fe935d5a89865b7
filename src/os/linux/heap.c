#include "os/heap.h"

#include <malloc.h>

void os_release_free_memory(void)
{
    malloc_trim(0);
}

void os_keep_free_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20); // The most that glibc accepts.
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
}
