#pragma once

#include "tiny.h"

#include <pthread.h>

INLINE pthread_t start_thread(void *(*entry)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, entry, argument) == 0);
    return thread;
}

INLINE void *join_thread(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

INLINE void run_threads(int count, void *(*entry)(void *))
{
    pthread_t threads[256];
    for (intptr_t i = 0; i < count; i++)
        threads[i] = start_thread(entry, (void *)i);
    for (int i = 0; i < count; i++)
        join_thread(threads[i]);
}
