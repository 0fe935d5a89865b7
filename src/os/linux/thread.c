#include "os/thread.h"

#include "base/memory.h"
#include "base/span.h"

#include <pthread.h>
#include <sched.h>

struct os_thread {
    pthread_t handle;
    void (*run)(void *);
    void *context;
};

struct os_mutex {
    pthread_mutex_t handle;
};

size_t os_worker_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return OS_MAX_WORKERS; // More cores than the set can hold.
    return min_u64((uint64_t)CPU_COUNT(&allowed), OS_MAX_WORKERS);
}

static void *thread_main(void *context)
{
    struct os_thread *thread = context;
    thread->run(thread->context);
    return nullptr;
}

struct os_thread *os_thread_start(void (*run)(void *), void *context)
{
    struct os_thread *thread = memory_zeroed(1, sizeof *thread);
    thread->run = run;
    thread->context = context;
    if (pthread_create(&thread->handle, nullptr, thread_main, thread) == 0)
        return thread;
    free(thread);
    return nullptr;
}

void os_thread_join(struct os_thread *thread)
{
    pthread_join(thread->handle, nullptr);
    free(thread);
}

struct os_mutex *os_mutex_new(void)
{
    struct os_mutex *mutex = memory_zeroed(1, sizeof *mutex);
    pthread_mutex_init(&mutex->handle, nullptr);
    return mutex;
}

void os_mutex_free(struct os_mutex *mutex)
{
    if (mutex)
        pthread_mutex_destroy(&mutex->handle);
    free(mutex);
}

void os_mutex_lock(struct os_mutex *mutex)
{
    pthread_mutex_lock(&mutex->handle);
}

void os_mutex_unlock(struct os_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->handle);
}
