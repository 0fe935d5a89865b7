// The shared memory, and waiting on it.
#include "os/clock.h"
#include "record/linux/linux.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct host_memory {
    int file;
    char path[sizeof((struct live_boot){}).shared_memory_path];
    struct live_shared *shared;
    struct live_thread *threads[LIVE_MAX_THREADS];
    // The kernel walks this list when the thread dies, and marks the word that it leads to.
    struct robust_list_head held_locks;
    struct robust_list entry;
    struct robust_list_head *library_locks;
};

static void *map_part(const struct host_memory *memory, uint64_t offset, size_t bytes)
{
    void *part =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory->file, (off_t)offset);
    if (part == MAP_FAILED)
        return nullptr;
    madvise(part, bytes, MADV_DONTDUMP);
    return part;
}

// The file is sparse, but a limit on file sizes goes by its length.
static bool set_length(int file, uint64_t length)
{
    struct rlimit limit, raised;
    getrlimit(RLIMIT_FSIZE, &limit);
    raised = (struct rlimit){RLIM_INFINITY, RLIM_INFINITY};
    if (limit.rlim_max < length && setrlimit(RLIMIT_FSIZE, &raised) != 0)
        return false;
    raised.rlim_cur = raised.rlim_max = limit.rlim_max < length ? RLIM_INFINITY : limit.rlim_max;
    bool is_set = setrlimit(RLIMIT_FSIZE, &raised) == 0 && ftruncate(file, (off_t)length) == 0;
    setrlimit(RLIMIT_FSIZE, &limit);
    return is_set;
}

static void show_alive(struct host_memory *memory)
{
    size_t size;
    memory->shared->recorder_lock = (uint32_t)gettid();
    memory->entry.next = &memory->held_locks.list;
    memory->held_locks.list.next = &memory->entry;
    memory->held_locks.futex_offset =
        (char *)&memory->shared->recorder_lock - (char *)&memory->entry;
    syscall(SYS_get_robust_list, 0, &memory->library_locks, &size);
    syscall(SYS_set_robust_list, &memory->held_locks, sizeof memory->held_locks);
}

struct host_memory *host_memory_new(struct error *err)
{
    struct host_memory *memory = memory_zeroed(1, sizeof *memory);
    memory->file = memfd_create("weft", MFD_CLOEXEC);
    if (memory->file < 0) {
        error_set_errno(
            err, "this sandbox forbids the shared memory that weft needs; allow memfd_create");
    } else if (!set_length(memory->file, live_thread_offset(LIVE_MAX_THREADS))) {
        error_set(err, "the limit on file size forbids weft's sparse shared memory; lift it with "
                       "`ulimit -f unlimited`");
    } else if (!(memory->shared = map_part(memory, 0, sizeof *memory->shared))) {
        error_set_errno(err, "cannot map weft's shared memory; raise `ulimit -v`");
    } else {
        snprintf(memory->path, sizeof memory->path, "/proc/%d/fd/%d", getpid(), memory->file);
        show_alive(memory);
        return memory;
    }
    if (memory->file >= 0)
        close(memory->file);
    free(memory);
    return nullptr;
}

void host_memory_free(struct host_memory *memory)
{
    live_store(&memory->shared->recorder_lock, 0);
    syscall(SYS_set_robust_list, memory->library_locks, sizeof memory->held_locks);
    for (size_t i = 0; i < LIVE_MAX_THREADS; i++)
        if (memory->threads[i])
            munmap(memory->threads[i], sizeof(struct live_thread));
    munmap(memory->shared, sizeof *memory->shared);
    close(memory->file);
    free(memory);
}

struct live_shared *host_memory_shared(const struct host_memory *memory)
{
    return memory->shared;
}

const char *host_memory_path(const struct host_memory *memory)
{
    return memory->path;
}

struct live_thread *host_memory_thread(struct host_memory *memory, uint32_t index)
{
    struct live_thread *thread = live_load(&memory->threads[index]);
    if (thread)
        return thread;
    struct live_thread *fresh = map_part(memory, live_thread_offset(index), sizeof *fresh);
    if (!fresh || live_replace(&memory->threads[index], &thread, fresh))
        return fresh;
    munmap(fresh, sizeof *fresh);
    return thread;
}

static struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

void host_wait(uint32_t *word, uint32_t value, uint64_t timeout_ns)
{
    struct timespec timeout = timespec_of(timeout_ns);
    syscall(SYS_futex, word, FUTEX_WAIT, value, &timeout);
}

void host_ring(uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

void host_become_punctual(void)
{
    // Since Linux 6.12, a thread that asks for a short slice may preempt others when it wakes.
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline, period;
    } attributes = {sizeof attributes, .nice = getpriority(PRIO_PROCESS, 0),
                    .slice_ns = LIVE_TICK_NS};
    if (sched_getscheduler(0) == SCHED_OTHER)
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    prctl(PR_SET_TIMERSLACK, 1);
}

void host_sleep_until(uint64_t ns)
{
    struct timespec due = timespec_of(ns);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, nullptr);
}
