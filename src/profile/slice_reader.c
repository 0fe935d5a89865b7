#include "profile/storage.h"
#include "profile/writer.h"

struct profile_slice_reader {
    const struct profile *profile;
    unsigned contents;
    ZSTD_DCtx *zstd;
    const struct part *inflated; // The part whose columns are in `plain`.
    struct buffer plain[FORMAT_COLUMNS];
    struct cursor in[FORMAT_COLUMNS];
    struct profile_slice slice;
    size_t activities_made; // Those past the slice's count keep their arrays for later slices.
    struct arena durations;
};

// The contents that need each column. Activities are always read.
static const unsigned column_users[FORMAT_COLUMNS] = {
    [COLUMN_COST_PATHS] = PROFILE_COSTS,        [COLUMN_COST_FLAGS] = PROFILE_COSTS,
    [COLUMN_COST_CALLS] = PROFILE_COSTS,        [COLUMN_COST_TIMES] = PROFILE_COSTS,
    [COLUMN_COST_EXTREMES] = PROFILE_EXTREMES,  [COLUMN_HIDDEN_COSTS] = PROFILE_COSTS,
    [COLUMN_EVENTS] = PROFILE_EVENTS,           [COLUMN_SPANS] = PROFILE_SPANS,
    [COLUMN_BRIEF_PATHS] = PROFILE_BRIEF_CALLS, [COLUMN_BRIEF_DEPTHS] = PROFILE_BRIEF_CALLS,
    [COLUMN_BRIEF_ENDS] = PROFILE_BRIEF_CALLS,  [COLUMN_BRIEF_LENGTHS] = PROFILE_BRIEF_CALLS,
};

// Sets the count. The caller fills in every item.
#define vec_resize(vec, wanted) ((vec)->count = (wanted), vec_reserve(vec, (vec)->count))

struct profile_slice_reader *profile_slice_reader_new(const struct profile *profile,
                                                      unsigned contents)
{
    struct profile_slice_reader *reader = memory_zeroed(1, sizeof *reader);
    reader->profile = profile;
    reader->contents = contents;
    reader->zstd = ZSTD_createDCtx();
    return reader;
}

void profile_slice_reader_free(struct profile_slice_reader *reader)
{
    if (!reader)
        return;
    reader->slice.activities.count = reader->activities_made;
    vec_each (activity, &reader->slice.activities)
        activity->labels.count = 0; // Their durations are in the arena.
    profile_slice_free(&reader->slice);
    for (size_t id = 0; id < FORMAT_COLUMNS; id++)
        vec_free(&reader->plain[id]);
    arena_free(&reader->durations);
    ZSTD_freeDCtx(reader->zstd);
    free(reader);
}

static bool open_columns(struct profile_slice_reader *reader, const struct slice_place *place)
{
    const struct part *part = &reader->profile->storage->parts.items[place->part];
    bool is_inflated = reader->inflated == part;
    reader->inflated = nullptr;
    for (size_t id = COLUMN_ACTIVITIES; id < FORMAT_COLUMNS; id++) {
        if (column_users[id] && !(column_users[id] & reader->contents))
            continue;
        struct buffer *plain = &reader->plain[id];
        vec_resize(plain, part->columns[id].plain_size);
        if (!is_inflated &&
            !(reader->zstd && part_inflate(reader->zstd, &part->columns[id], plain->items)))
            return false;
        reader->in[id] =
            cursor_at(span_slice(buffer_view(plain), place->offsets[id], place->sizes[id]), 0);
    }
    reader->inflated = part;
    return true;
}

static void take_extremes(struct cursor *in, uint8_t flags, struct profile_cost *cost)
{
    if (flags & COST_HAS_MIN)
        cost->min_ns = take_number(in);
    else if (flags & COST_MIN_IS_SELF)
        cost->min_ns = cost->self_ns;
    cost->max_ns = cost->min_ns + (flags & COST_HAS_MAX ? take_number(in) : 0);
}

// The hot loop of every report. Its cursors are copies, so that they can stay in registers.
static void read_costs(struct profile_slice_reader *reader, struct profile_activity *activity,
                       uint64_t count)
{
    struct span flags = cursor_take(&reader->in[COLUMN_COST_FLAGS], count);
    struct cursor paths = reader->in[COLUMN_COST_PATHS], calls = reader->in[COLUMN_COST_CALLS];
    struct cursor times = reader->in[COLUMN_COST_TIMES];
    size_t path_count = reader->profile->paths.count;
    vec_resize(&activity->costs, flags.size);
    struct profile_cost *costs = activity->costs.items;
    uint32_t path = 0;
    for (size_t i = 0; i < flags.size; i++) {
        path = checked_below(&paths, (uint32_t)(path + take_number(&paths)), path_count);
        uint64_t run_ns = take_number(&times);
        uint64_t wait_ns = flags.data[i] & COST_HAS_WAIT ? take_number(&times) : 0;
        costs[i] = (struct profile_cost){.path = path,
                                         .calls = take_number(&calls),
                                         .self_ns = run_ns + wait_ns,
                                         .wait_ns = wait_ns,
                                         .estimated = flags.data[i] & COST_ESTIMATED};
    }
    reader->in[COLUMN_COST_PATHS] = paths;
    reader->in[COLUMN_COST_CALLS] = calls;
    reader->in[COLUMN_COST_TIMES] = times;
    for (size_t i = 0; i < flags.size && (reader->contents & PROFILE_EXTREMES); i++)
        take_extremes(&reader->in[COLUMN_COST_EXTREMES], flags.data[i], &costs[i]);
}

static void take_wait(const struct profile *profile, struct cursor *in,
                      struct profile_wait_cost *wait)
{
    wait->object = take_below(in, profile->objects.count);
    wait->waiter_path = take_below(in, profile->paths.count);
    wait->waker_path = take_below(in, profile->paths.count);
    wait->waker_thread = take_below(in, profile->threads.count);
    wait->begun = take_number(in);
    wait->carried = take_number(in);
    wait->wait_ns = take_number(in);
    wait->ticket = take_u32(in);
    wait->parked = take_number(in);

    const struct profile_storage *storage = profile->storage;
    uint32_t late = wait->ticket ? table_get(&storage->late_waker_by_ticket, wait->ticket) : 0;
    if (late) {
        wait->waker_path = storage->late_wakers.items[late - 1].waker_path;
        wait->waker_thread = storage->late_wakers.items[late - 1].waker_thread;
    }
}

static void take_label(struct profile_slice_reader *reader, struct cursor *in,
                       struct profile_label_cost *label)
{
    label->kind = take_below(in, PROFILE_SPAN_FRAME + 1);
    label->label = take_below(in, reader->profile->labels.count);
    label->total_ns = take_number(in);
    label->run_ns = take_number(in);
    label->max_ns = take_number(in);
    label->durations.count = label->durations.capacity = take_length(in, 2);
    label->durations.items =
        arena_new(&reader->durations, struct profile_duration_count, label->durations.count);
    vec_each (duration, &label->durations) {
        duration->duration_ns = take_number(in);
        duration->count = take_number(in);
    }
}

static void read_hidden_costs(struct profile_slice_reader *reader,
                              struct profile_activity *activity)
{
    struct cursor *in = &reader->in[COLUMN_HIDDEN_COSTS];
    vec_resize(&activity->hidden, take_length(in, 3));
    vec_each (hidden, &activity->hidden) {
        hidden->function = take_below(in, reader->profile->functions.count);
        uint64_t run_ns = take_number(in);
        hidden->wait_ns = take_number(in);
        hidden->total_ns = run_ns + hidden->wait_ns;
    }
}

static void read_events(struct profile_slice_reader *reader, struct profile_activity *activity)
{
    const struct profile *profile = reader->profile;
    struct cursor *in = &reader->in[COLUMN_EVENTS];
    vec_resize(&activity->waits, take_length(in, 9));
    vec_each (wait, &activity->waits)
        take_wait(profile, in, wait);
    vec_resize(&activity->fibers, take_length(in, 5));
    vec_each (fiber, &activity->fibers) {
        fiber->entry_function = take_below(in, profile->functions.count);
        fiber->resumer_path = take_below(in, profile->paths.count);
        fiber->begun = take_number(in);
        fiber->switches = take_number(in);
        fiber->suspended_ns = take_number(in);
    }
    vec_resize(&activity->labels, take_length(in, 6));
    vec_each (label, &activity->labels)
        take_label(reader, in, label);
}

static void read_spans(struct profile_slice_reader *reader, struct profile_activity *activity)
{
    const struct profile *profile = reader->profile;
    const size_t subject_counts[] = {
        [PROFILE_SPAN_CALL] = profile->paths.count,
        [PROFILE_SPAN_WAIT] = profile->objects.count,
        [PROFILE_SPAN_FIBER] = profile->functions.count,
        [PROFILE_SPAN_TASK] = profile->labels.count,
        [PROFILE_SPAN_FRAME] = profile->labels.count,
    };
    struct cursor *in = &reader->in[COLUMN_SPANS];
    uint64_t end_ns = reader->slice.start_ns;
    vec_resize(&activity->spans, take_length(in, 8));
    vec_each (span, &activity->spans) {
        span->kind = take_below(in, COUNT_OF(subject_counts));
        span->subject = take_below(in, subject_counts[span->kind]);
        span->fiber = take_u32(in);
        span->depth = take_u32(in);
        span->waker_thread = take_below(in, profile->threads.count);
        span->end_ns = end_ns += unzigzag(take_number(in));
        span->start_ns = end_ns - min_u64(take_number(in), end_ns);
        span->run_ns = take_number(in);
    }
}

static void read_brief_calls(struct profile_slice_reader *reader, struct profile_activity *activity,
                             uint64_t claimed)
{
    struct cursor *paths = &reader->in[COLUMN_BRIEF_PATHS];
    struct cursor *depths = &reader->in[COLUMN_BRIEF_DEPTHS];
    struct cursor *lengths = &reader->in[COLUMN_BRIEF_LENGTHS];
    size_t count = checked_below(paths, claimed, cursor_left(paths) + 1);
    vec_reserve(&activity->spans, activity->spans.count + count);
    struct profile_span call = {.kind = PROFILE_SPAN_CALL, .end_ns = reader->slice.start_ns};
    while (count--) {
        call.subject = checked_below(paths, call.subject + unzigzag(take_number(paths)),
                                     reader->profile->paths.count);
        uint64_t step = take_number(depths);
        call.depth += (uint32_t)unzigzag(step >> 1);
        if (step & 1)
            call.fiber = take_u32(depths);
        call.end_ns += unzigzag(take_number(&reader->in[COLUMN_BRIEF_ENDS]));
        call.start_ns = call.end_ns - min_u64(take_number(lengths), call.end_ns);
        activity->spans.items[activity->spans.count++] = call;
    }
}

static void read_activity(struct profile_slice_reader *reader, struct profile_activity *activity)
{
    struct cursor *in = &reader->in[COLUMN_ACTIVITIES];
    activity->thread = take_item(in, reader->profile->threads.count);
    activity->cpu_ns = take_number(in);
    uint64_t costs = take_number(in);
    activity->calls = take_number(in);
    uint64_t run_ns = take_number(in);
    activity->wait_ns = take_number(in);
    activity->self_ns = run_ns + activity->wait_ns;
    uint64_t brief_calls = take_number(in);

    activity->spans.count = 0;
    if (reader->contents & PROFILE_COSTS) {
        read_costs(reader, activity, costs);
        read_hidden_costs(reader, activity);
    }
    if (reader->contents & PROFILE_EVENTS)
        read_events(reader, activity);
    if (reader->contents & PROFILE_SPANS)
        read_spans(reader, activity);
    if (reader->contents & PROFILE_BRIEF_CALLS)
        read_brief_calls(reader, activity, brief_calls);
}

struct profile_slice *profile_read_slice(struct profile_slice_reader *reader, size_t index)
{
    if (!open_columns(reader, &reader->profile->storage->places.items[index]))
        return nullptr;
    const struct profile_slice_head *head = &reader->profile->slices.items[index];
    struct profile_slice *slice = &reader->slice;
    slice->snapshot = head->snapshot;
    slice->frame_label = head->frame_label;
    slice->start_ns = head->start_ns;
    slice->end_ns = head->end_ns;
    arena_free(&reader->durations);

    struct cursor *in = &reader->in[COLUMN_ACTIVITIES];
    vec_resize(&slice->concurrency_ns, take_length(in, 1));
    vec_each (ns, &slice->concurrency_ns)
        *ns = take_number(in);
    size_t activities = take_length(in, 7);
    slice->activities.count = reader->activities_made;
    vec_extend_to(&slice->activities, activities);
    reader->activities_made = slice->activities.count;
    slice->activities.count = activities;
    vec_each (activity, &slice->activities)
        read_activity(reader, activity);

    for (size_t id = 0; id < FORMAT_COLUMNS; id++)
        if (reader->in[id].failed)
            return nullptr;
    return slice;
}
