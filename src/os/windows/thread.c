#include "os/thread.h"

#include "base/memory.h"
#include "base/span.h"

#include <process.h>
#include <windows.h>

struct os_thread {
    HANDLE handle;
    void (*run)(void *);
    void *context;
};

struct os_mutex {
    SRWLOCK lock;
};

size_t os_worker_count(void)
{
    DWORD_PTR allowed, present;
    if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) || !allowed)
        return OS_MAX_WORKERS; // More cores than one processor group holds.
    return min_u64((uint64_t)__builtin_popcountll(allowed), OS_MAX_WORKERS);
}

static unsigned thread_main(void *context)
{
    struct os_thread *thread = context;
    thread->run(thread->context);
    return 0;
}

struct os_thread *os_thread_start(void (*run)(void *), void *context)
{
    struct os_thread *thread = memory_zeroed(1, sizeof *thread);
    thread->run = run;
    thread->context = context;
    thread->handle = (HANDLE)_beginthreadex(nullptr, 0, thread_main, thread, 0, nullptr);
    if (thread->handle)
        return thread;
    free(thread);
    return nullptr;
}

void os_thread_join(struct os_thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

struct os_mutex *os_mutex_new(void)
{
    struct os_mutex *mutex = memory_zeroed(1, sizeof *mutex);
    InitializeSRWLock(&mutex->lock);
    return mutex;
}

void os_mutex_free(struct os_mutex *mutex)
{
    free(mutex);
}

void os_mutex_lock(struct os_mutex *mutex)
{
    AcquireSRWLockExclusive(&mutex->lock);
}

void os_mutex_unlock(struct os_mutex *mutex)
{
    ReleaseSRWLockExclusive(&mutex->lock);
}
