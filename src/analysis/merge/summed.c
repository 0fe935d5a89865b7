#include "analysis/merge/summed.h"

#include "base/sort.h"
#include "profile/writer.h"

// Each table gives an item's index, plus one, in a list of the activity that is being summed.
struct thread_index {

    struct table costs, hidden, waits, fibers, labels;
};

// The first thread to use a path finds its cost here, which spares most costs a hash table.
struct path_owner {
    uint32_t thread, cost;
};

struct adder {
    struct path_owner *owners; // By path; null for a frame, which is too small to gain by it.
    struct profile_slice sum;
    VEC(struct thread_index) activities; // In step with the sum's.
    struct table activity_by_thread;
    struct interner wait_keys;
};

// The item of `list` for that key, which starts as the given value.
#define item_for(table, key, list, ...)                                                            \
    ({                                                                                             \
        uint32_t *slot_ = table_slot(table, key);                                                  \
        if (!*slot_) {                                                                             \
            vec_push(list, __VA_ARGS__);                                                           \
            *slot_ = (uint32_t)(list)->count;                                                      \
        }                                                                                          \
        &(list)->items[*slot_ - 1];                                                                \
    })

// Tells which of the waits that are open at a slice's start a report of the whole would count.
struct wait_history {
    struct table tickets;
    bool starts_run, starts_snapshot;
};

static struct profile_cost *cost_for(struct adder *adder, struct profile_activity *sum,
                                     struct thread_index *index, uint32_t path)
{
    struct path_owner *owner = adder->owners ? &adder->owners[path] : nullptr;
    if (owner && !owner->thread) {
        *owner = (struct path_owner){sum->thread, (uint32_t)sum->costs.count};
        vec_push(&sum->costs, {.path = path});
    }
    if (owner && owner->thread == sum->thread)
        return &sum->costs.items[owner->cost];
    return item_for(&index->costs, path, &sum->costs, {.path = path});
}

static void add_costs(struct adder *adder, struct profile_activity *sum, struct thread_index *index,
                      const struct profile_activity *activity)
{
    vec_each (cost, &activity->costs)
        summed_add_cost(cost_for(adder, sum, index, cost->path), cost);
    vec_each (hidden, &activity->hidden) {
        struct profile_hidden_cost *to = item_for(&index->hidden, hidden->function, &sum->hidden,
                                                  {.function = hidden->function});
        to->total_ns += hidden->total_ns;
        to->wait_ns += hidden->wait_ns;
    }
    vec_each (fiber, &activity->fibers) {
        struct profile_fiber_cost *to = item_for(
            &index->fibers, table_pair(fiber->entry_function, fiber->resumer_path), &sum->fibers,
            {.entry_function = fiber->entry_function, .resumer_path = fiber->resumer_path});
        to->begun += fiber->begun;
        to->switches += fiber->switches;
        to->suspended_ns += fiber->suspended_ns;
    }
}

// A merged recording has no pauses, so a wait that was open when capture began must begin there.
static void add_wait(struct profile_wait_cost *to, const struct profile_wait_cost *wait,
                     struct wait_history *history)
{
    bool was_counted = wait->ticket && (*table_slot(&history->tickets, wait->ticket))++;
    if (history->starts_run && !was_counted)
        to->begun += wait->carried;
    else if (history->starts_snapshot)
        to->carried += wait->carried;
    to->begun += wait->begun;
    to->wait_ns += wait->wait_ns;
}

static void add_waits(struct adder *adder, struct profile_activity *sum, struct thread_index *index,
                      const struct profile_activity *activity, struct wait_history *history)
{
    vec_each (wait, &activity->waits) {
        const uint32_t fields[] = {wait->object, wait->waiter_path, wait->waker_path,
                                   wait->waker_thread, wait->parked};
        uint32_t key =
            interner_add(&adder->wait_keys, (struct span){(const uint8_t *)fields, sizeof fields});
        add_wait(item_for(&index->waits, key, &sum->waits,
                          {wait->object, wait->waiter_path, wait->waker_path, wait->waker_thread,
                           .parked = wait->parked}),
                 wait, history);
    }
}

static void add_labels(struct profile_activity *sum, struct thread_index *index,
                       const struct profile_activity *activity)
{
    vec_each (label, &activity->labels) {
        struct profile_label_cost *to =
            item_for(&index->labels, table_pair(label->kind, label->label), &sum->labels,
                     {.kind = label->kind, .label = label->label});
        to->total_ns += label->total_ns;
        to->run_ns += label->run_ns;
        to->max_ns = max_u64(to->max_ns, label->max_ns);
        vec_each (duration, &label->durations)
            vec_push(&to->durations, *duration);
    }
    vec_each (span, &activity->spans)
        if (span->kind == PROFILE_SPAN_TASK || span->kind == PROFILE_SPAN_FRAME)
            vec_push(&sum->spans, *span);
}

static void add_slice(struct adder *adder, const struct profile_slice *slice,
                      struct wait_history *history)
{
    struct profile_slice *sum = &adder->sum;
    if (history->starts_snapshot)
        *sum = (struct profile_slice){.snapshot = slice->snapshot,
                                      .start_ns = slice->start_ns,
                                      .frame_label = slice->frame_label};
    sum->end_ns = max_u64(slice->end_ns, sum->start_ns);
    vec_extend_to(&sum->concurrency_ns, slice->concurrency_ns.count);
    for (size_t running = 0; running < slice->concurrency_ns.count; running++)
        sum->concurrency_ns.items[running] += slice->concurrency_ns.items[running];
    vec_each (activity, &slice->activities) {
        struct profile_activity *to = item_for(&adder->activity_by_thread, activity->thread,
                                               &sum->activities, {.thread = activity->thread});
        vec_extend_to(&adder->activities, sum->activities.count);
        struct thread_index *index = &adder->activities.items[to - sum->activities.items];
        to->cpu_ns += activity->cpu_ns;
        add_costs(adder, to, index, activity);
        add_waits(adder, to, index, activity, history);
        add_labels(to, index, activity);
    }
}

static void sum_equal_durations(struct profile_label_cost *label)
{
    vec_sort_by_leading_u64(&label->durations);
    struct profile_duration_count *items = label->durations.items;
    size_t kept = 0;
    vec_each (duration, &label->durations) {
        if (kept && items[kept - 1].duration_ns == duration->duration_ns)
            items[kept - 1].count += duration->count;
        else
            items[kept++] = *duration;
    }
    label->durations.count = kept;
}

// Moves the sum to `slices`, and leaves the adder empty.
static void finish_sum(struct adder *adder, struct slices *slices)
{
    vec_each (activity, &adder->sum.activities) {
        vec_each (label, &activity->labels)
            sum_equal_durations(label);
        for (size_t i = 0; adder->owners && i < activity->costs.count; i++)
            adder->owners[activity->costs.items[i].path].thread = 0;
    }
    vec_push(slices, adder->sum);
    vec_each (index, &adder->activities) {
        table_free(&index->costs);
        table_free(&index->hidden);
        table_free(&index->waits);
        table_free(&index->fibers);
        table_free(&index->labels);
    }
    vec_free(&adder->activities);
    table_free(&adder->activity_by_thread);
    interner_free(&adder->wait_keys);
    *adder = (struct adder){.owners = adder->owners};
}

static void copy_frame(struct summed *summed, const struct profile_slice *frame)
{
    struct adder adder = {};
    struct wait_history history = {.starts_snapshot = true};
    add_slice(&adder, frame, &history);
    finish_sum(&adder, &summed->frames);
    table_free(&history.tickets);
}

static bool sum_slices(struct summed *summed, struct profile_slice_reader *reader)
{
    struct adder adder = {.owners =
                              memory_zeroed(summed->profile->paths.count, sizeof *adder.owners)};
    struct wait_history history = {};
    bool has_slice = false;
    size_t next = 0;
    for (const struct profile_slice *slice;
         next < summed->profile->slices.count && (slice = profile_read_slice(reader, next));
         next++) {
        if (slice->frame_label) {
            copy_frame(summed, slice);
            continue;
        }
        history.starts_run = !has_slice || slice->start_ns != adder.sum.end_ns;
        history.starts_snapshot = !has_slice || slice->snapshot != adder.sum.snapshot;
        if (has_slice && history.starts_snapshot)
            finish_sum(&adder, &summed->snapshots);
        add_slice(&adder, slice, &history);
        has_slice = true;
    }
    if (has_slice)
        finish_sum(&adder, &summed->snapshots);
    table_free(&history.tickets);
    free(adder.owners);
    return next == summed->profile->slices.count;
}

void summed_read(struct summed *summed, const char *path)
{
    *summed = (struct summed){};
    summed->profile = profile_open(path, &summed->err);
    if (!summed->profile)
        return;
    struct profile_slice_reader *reader =
        profile_slice_reader_new(summed->profile, PROFILE_EVERYTHING & ~PROFILE_BRIEF_CALLS);
    bool is_whole = sum_slices(summed, reader);
    profile_slice_reader_free(reader);
    if (is_whole)
        return;
    summed_free(summed);
    error_set(&summed->err, "%s is damaged: one of its slices cannot be read", path);
}

void slices_free(struct slices *slices)
{
    vec_each (slice, slices)
        profile_slice_free(slice);
    vec_free(slices);
}

void summed_free(struct summed *summed)
{
    slices_free(&summed->snapshots);
    slices_free(&summed->frames);
    profile_close(summed->profile);
    summed->profile = nullptr;
}
