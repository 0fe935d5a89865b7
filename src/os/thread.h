// Threads of weft's own process.
#pragma once

#include <stddef.h>

enum { OS_MAX_WORKERS = 16 };

// How many workers os_parallel_for uses: the cores that weft may run on, up to OS_MAX_WORKERS.
size_t os_worker_count(void);

// Runs job(context, index, worker) for each index below count, and returns when all are done.
// Jobs with the same `worker` never overlap, so it can select scratch memory.
typedef void os_job(void *context, size_t index, size_t worker);
void os_parallel_for(size_t count, os_job *job, void *context);

struct os_thread;
struct os_thread *os_thread_start(void (*run)(void *), void *context); // Null when refused.
void os_thread_join(struct os_thread *thread);

struct os_mutex;
struct os_mutex *os_mutex_new(void);
void os_mutex_free(struct os_mutex *mutex);
void os_mutex_lock(struct os_mutex *mutex);
void os_mutex_unlock(struct os_mutex *mutex);
