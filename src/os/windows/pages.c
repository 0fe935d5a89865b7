#include "os/pages.h"

#include <windows.h>

uint8_t *os_allocate_pages(size_t size)
{
    return VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void os_free_pages(struct span pages)
{
    if (pages.data)
        VirtualFree((void *)pages.data, 0, MEM_RELEASE);
}

// Unlocking pages that are not locked takes them out of the working set.
void os_rest_mapped_pages(struct span part)
{
    VirtualUnlock((void *)part.data, part.size);
}
