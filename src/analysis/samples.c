#include "analysis/samples.h"

#include "analysis/timeline.h"

struct collector {
    struct samples *samples;
    size_t count, limit;
    uint32_t *places; // By path: where it may have been put last. Stale entries fail the check.
};

static size_t sum_neighbours(struct collector *collector, struct path_samples *thread)
{
    uint32_t width = collector->samples->slices_per_sample;
    uint32_t kept = 0;
    vec_each (sample, thread) {
        sample->slice = (uint32_t)align_down(sample->slice, width);
        uint32_t *place = &collector->places[sample->path];
        struct path_sample *earlier = *place < kept ? &thread->items[*place] : nullptr;
        if (earlier && earlier->path == sample->path && earlier->slice == sample->slice) {
            earlier->run_ns += sample->run_ns;
            earlier->wait_ns += sample->wait_ns;
        } else {
            thread->items[ *place = kept++] = *sample;
        }
    }
    return thread->count = kept;
}

static void sum_all_neighbours(struct collector *collector)
{
    collector->count = 0;
    vec_each (thread, &collector->samples->threads)
        collector->count += sum_neighbours(collector, thread);
}

static void add_slice(void *context, const struct profile_slice *slice)
{
    struct collector *collector = context;
    struct samples *samples = collector->samples;
    uint32_t index = (uint32_t)samples->slice_starts_ns.count;
    vec_push(&samples->slice_starts_ns, slice->start_ns);
    vec_each (activity, &slice->activities) {
        struct path_samples *thread = &samples->threads.items[activity->thread];
        vec_each (cost, &activity->costs)
            if (cost->self_ns)
                vec_push(thread, {cost->path, index, cost->self_ns - cost->wait_ns, cost->wait_ns});
        collector->count += activity->costs.count;
    }
    if (collector->count <= collector->limit)
        return;
    if (samples->slices_per_sample <= index)
        samples->slices_per_sample *= 2;
    sum_all_neighbours(collector);
    // Paths that never recur cannot be summed away, and must not make every slice a new attempt.
    collector->limit = max_u64(collector->limit, collector->count + collector->count / 2);
}

void samples_collect(struct samples *samples, struct query *query, size_t budget)
{
    const struct profile *profile = analysis_profile(query_analysis(query));
    *samples = (struct samples){.slices_per_sample = 1};
    vec_extend_to(&samples->threads, profile->threads.count);
    struct collector collector = {
        .samples = samples,
        .limit = budget,
        .places = memory_zeroed(profile->paths.count, sizeof(uint32_t)),
    };
    query_each_slice(query, PROFILE_COSTS, add_slice, &collector);
    if (samples->slices_per_sample > 1)
        sum_all_neighbours(&collector);
    free(collector.places);
}

void samples_free(struct samples *samples)
{
    vec_each (thread, &samples->threads)
        vec_free(thread);
    vec_free(&samples->threads);
    vec_free(&samples->slice_starts_ns);
}
