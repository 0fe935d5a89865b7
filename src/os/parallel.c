#include "os/thread.h"

#include <stdatomic.h>

struct batch {
    os_job *job;
    void *context;
    size_t count;
    atomic_size_t next_index, next_worker;
};

static void work(void *context)
{
    struct batch *batch = context;
    size_t worker = batch->next_worker++;
    for (size_t index; (index = batch->next_index++) < batch->count;)
        batch->job(batch->context, index, worker);
}

void os_parallel_for(size_t count, os_job *job, void *context)
{
    struct batch batch = {.job = job, .context = context, .count = count};
    struct os_thread *helpers[OS_MAX_WORKERS] = {};
    size_t workers = os_worker_count();
    for (size_t i = 1; i < workers && i < count; i++)
        helpers[i] = os_thread_start(work, &batch);
    work(&batch);
    for (size_t i = 1; i < workers; i++)
        if (helpers[i])
            os_thread_join(helpers[i]);
}
