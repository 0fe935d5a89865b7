#include "os/pages.h"

#include <sys/mman.h>
#include <unistd.h>

uint8_t *os_allocate_pages(size_t size)
{
    void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return nullptr;
    madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void os_free_pages(struct span pages)
{
    if (pages.data)
        munmap((void *)pages.data, pages.size);
}

void os_rest_mapped_pages(struct span part)
{
    uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    uintptr_t start = align_up((uintptr_t)part.data, page_size);
    uintptr_t end = align_down((uintptr_t)part.data + part.size, page_size);
    if (start < end)
        madvise((void *)start, end - start, MADV_DONTNEED);
}
