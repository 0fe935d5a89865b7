#include "analysis/sums.h"

#include "os/large_array.h"
#include "os/thread.h"

// Each share has sums of its own, so more of them pay only for a long selection.
enum { MAX_SHARES = 4, SLICES_FOR_A_SHARE = 64 };

struct share {
    struct node_sum *sums;
    struct function_extra *extras;
    uint64_t threads_ns;
    bool met_bad_slice;
};

struct summing {
    const struct query *query;
    const struct shape *shape;
    size_t share_count;
    struct share shares[MAX_SHARES];
};

static void add_extremes(struct function_extra *extra, uint64_t min_ns, uint64_t max_ns)
{
    // Less one, so that 0, which means "none", is the largest.
    extra->min_ns = min_u64(extra->min_ns - 1, min_ns - 1) + 1;
    extra->max_ns = max_u64(extra->max_ns, max_ns);
}

static void add_activity(const struct summing *summing, struct share *share,
                         const struct profile_activity *activity)
{
    const struct path_place *places = summing->shape->places;
    vec_each (cost, &activity->costs) {
        struct path_place place = places[cost->path];
        struct node_sum *sum = &share->sums[place.node];
        sum->calls += cost->calls;
        sum->self_ns += cost->self_ns;
        sum->wait_ns += cost->wait_ns;
        sum->estimated |= cost->estimated;
        add_extremes(&share->extras[place.function], cost->min_ns, cost->max_ns);
    }
    vec_each (hidden, &activity->hidden) {
        uint32_t function = summing->query->analysis->function_of[hidden->function];
        share->extras[function].hidden_ns += hidden->total_ns;
        share->extras[function].hidden_wait_ns += hidden->wait_ns;
    }
    share->threads_ns += activity->self_ns;
}

// In a big tree each cost misses the cache twice. Loops that only ask for the lines let those
// misses overlap.
static void add_slice(const struct summing *summing, struct share *share,
                      const struct profile_slice *slice)
{
    const struct query *query = summing->query;
    const struct path_place *places = summing->shape->places;
    vec_each (activity, &slice->activities)
        if (query_has_thread(query, activity->thread))
            vec_each (cost, &activity->costs)
                __builtin_prefetch(&places[cost->path]);
    vec_each (activity, &slice->activities)
        if (query_has_thread(query, activity->thread))
            vec_each (cost, &activity->costs)
                __builtin_prefetch(&share->sums[places[cost->path].node], 1);
    vec_each (activity, &slice->activities)
        if (query_has_thread(query, activity->thread))
            add_activity(summing, share, activity);
}

static void sum_share(void *context, size_t index, size_t)
{
    struct summing *summing = context;
    const struct query *query = summing->query;
    struct share share = {
        .sums = os_large_array(summing->shape->node_count, sizeof *share.sums),
        .extras = memory_zeroed(query->analysis->functions.count, sizeof *share.extras),
    };
    struct profile_slice_reader *reader =
        profile_slice_reader_new(query->profile, PROFILE_COSTS | PROFILE_EXTREMES);
    size_t count = query->extent.slices.count;
    size_t end = count * (index + 1) / summing->share_count;
    for (size_t i = count * index / summing->share_count; i < end; i++) {
        const struct profile_slice *slice =
            profile_read_slice(reader, query->extent.slices.items[i]);
        if (slice)
            add_slice(summing, &share, slice);
        else
            share.met_bad_slice = true;
    }
    profile_slice_reader_free(reader);
    summing->shares[index] = share;
}

static void absorb(const struct summing *summing, struct share *into, struct share *other)
{
    for (size_t i = 0; i < summing->shape->node_count; i++) {
        into->sums[i].calls += other->sums[i].calls;
        into->sums[i].self_ns += other->sums[i].self_ns;
        into->sums[i].wait_ns += other->sums[i].wait_ns;
        into->sums[i].estimated |= other->sums[i].estimated;
    }
    for (size_t i = 0; i < summing->query->analysis->functions.count; i++) {
        into->extras[i].hidden_ns += other->extras[i].hidden_ns;
        into->extras[i].hidden_wait_ns += other->extras[i].hidden_wait_ns;
        add_extremes(&into->extras[i], other->extras[i].min_ns, other->extras[i].max_ns);
    }
    into->threads_ns += other->threads_ns;
    into->met_bad_slice |= other->met_bad_slice;
    free(other->sums);
    free(other->extras);
}

struct node_sum *sum_costs(struct query *query, const struct shape *shape)
{
    struct summing summing = {.query = query, .shape = shape};
    summing.share_count = min_u64(min_u64(MAX_SHARES, os_worker_count()),
                                  query->extent.slices.count / SLICES_FOR_A_SHARE + 1);
    os_parallel_for(summing.share_count, sum_share, &summing);
    struct share *all = &summing.shares[0];
    for (size_t i = 1; i < summing.share_count; i++)
        absorb(&summing, all, &summing.shares[i]);
    if (all->met_bad_slice)
        query_note_unreadable_slice(query);
    query->extras = all->extras;
    query->threads_ns = all->threads_ns;
    return all->sums;
}
