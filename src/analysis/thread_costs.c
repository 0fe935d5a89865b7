#include "analysis/engine.h"
#include "analysis/timeline.h"
#include "base/units.h"
#include "os/clock.h"

static void add_slice(void *context, const struct profile_slice *slice)
{
    struct thread_cost *threads = context;
    vec_each (activity, &slice->activities) {
        struct thread_cost *thread = &threads[activity->thread];
        thread->thread = activity->thread;
        thread->calls += activity->calls;
        thread->run_ns += activity->self_ns - activity->wait_ns;
        thread->wait_ns += activity->wait_ns;
        thread->cpu_ns += activity->cpu_ns;
    }
}

static void note_short_of_cores(struct query *query)
{
    uint64_t run_ns = 0, cpu_ns = 0;
    vec_each (thread, &query->thread_costs) {
        run_ns += thread->run_ns;
        cpu_ns += thread->cpu_ns;
    }
    // Below the floor, the difference says more about the clocks than about the machine.
    if (cpu_ns && run_ns > cpu_ns + cpu_ns / 5 && run_ns - cpu_ns > 20 * NS_PER_MS)
        query_note(query,
                   "The machine was short of cores: threads were running for %s but got %s of CPU "
                   "time, so times include queueing for a core. Use fewer threads or a quieter "
                   "machine for truer times.",
                   format_duration(run_ns).text, format_duration(cpu_ns).text);
}

const struct thread_costs *query_threads(struct query *query)
{
    struct thread_costs *threads = &query->thread_costs;
    if (query->has_threads)
        return threads;
    query->has_threads = true;
    vec_extend_to(threads, query->profile->threads.count);
    query_each_slice(query, 0, add_slice, threads->items);
    size_t kept = 0;
    vec_each (thread, threads)
        if (thread->thread && (!query->paths || thread->calls || thread->run_ns || thread->wait_ns))
            threads->items[kept++] = *thread;
    threads->count = kept;
    note_short_of_cores(query);
    return threads;
}
