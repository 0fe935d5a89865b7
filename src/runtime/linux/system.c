#include "runtime/system.h"

#include "runtime/linux/linux.h"

#include <asm/prctl.h>
#include <linux/futex.h>
#include <linux/mman.h>
#include <linux/prctl.h>
#include <linux/resource.h>
#include <linux/time.h>

void *system_map(size_t bytes)
{
    int64_t memory = kernel_call(__NR_mmap, 0, bytes, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory < 0 ? nullptr : (void *)memory;
}

void system_unmap(void *memory, size_t bytes)
{
    kernel_call(__NR_munmap, memory, bytes);
}

// The runtime keeps no descriptor. It reaches further into the shared memory by having mremap
// make a longer view from one that it has, in several hops where address space is limited.
void *system_map_thread(uint32_t index, size_t offset, size_t bytes)
{
    int64_t view = (int64_t)process.shared;
    uint64_t distance = live_thread_offset(index) + offset;
    for (uint64_t hop = distance; distance && hop;) {
        hop = hop < distance ? hop : distance;
        int64_t longer = kernel_call(__NR_mremap, view, 0, hop + bytes, MREMAP_MAYMOVE);
        if (longer < 0) {
            hop = hop / 2 & -(uint64_t)LIVE_PAGE_BYTES;
            continue;
        }
        if (view != (int64_t)process.shared)
            system_unmap((void *)view, bytes);
        system_unmap((void *)longer, hop);
        view = longer + (int64_t)hop;
        distance -= hop;
    }
    if (distance && view != (int64_t)process.shared)
        system_unmap((void *)view, bytes);
    return distance ? nullptr : (struct live_thread *)view;
}

bool system_map_area(uint64_t start, uint64_t bytes)
{
    int64_t area = kernel_call(__NR_mmap, start, bytes, PROT_READ | PROT_EXEC,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (area == (int64_t)start && kernel_call(__NR_mremap, process.shared, 0, LIVE_PAGE_BYTES,
                                              MREMAP_MAYMOVE | MREMAP_FIXED, start) == area) {
        kernel_call(__NR_mprotect, start, LIVE_PAGE_BYTES, PROT_READ);
        return true;
    }
    if (area >= 0)
        system_unmap((void *)area, bytes);
    return false;
}

void system_unmap_area(const struct live_area *area)
{
    system_unmap((void *)area->start, area->size);
}

void system_adopt_area(const struct live_request *)
{
    // The recorder has written it all.
}

void system_bind_thread(struct thread *thread)
{
    if (process.can_write_gs)
        __asm__ volatile("wrgsbase %0" : : "r"(thread) : "memory");
    else
        kernel_call(__NR_arch_prctl, ARCH_SET_GS, thread);
}

void system_wait(uint32_t *word, uint32_t value)
{
    struct timespec patience = {.tv_nsec = 50000000};
    kernel_call(__NR_futex, word, FUTEX_WAIT, value, &patience);
}

void system_ring(uint32_t *word)
{
    kernel_call(__NR_futex, word, FUTEX_WAKE, INT32_MAX);
}

bool system_recorder_is_alive(void)
{
    uint32_t owner = live_load(&process.shared->recorder_lock);
    return (owner & FUTEX_TID_MASK) && !(owner & FUTEX_OWNER_DIED);
}

uint64_t thread_cpu_ns(void)
{
    struct timespec used = {};
    kernel_call(__NR_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

int64_t thread_voluntary_switches(void)
{
    struct rusage usage;
    usage.ru_nvcsw = 0;
    kernel_call(__NR_getrusage, RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

bool system_read_processor_use(struct processor_use *use)
{
    if (process.is_sandboxed)
        return false;
    *use = (struct processor_use){thread_cpu_ns(), (uint64_t)thread_voluntary_switches()};
    return true;
}

void system_describe_ending(struct live_thread *live)
{
    if (process.is_sandboxed)
        return;
    live->end_cpu_ns = thread_cpu_ns();
    kernel_call(__NR_prctl, PR_GET_NAME, live->end_name);
}
