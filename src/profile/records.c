// Each reader here changes the profile only when its record was sound. Bytes left over in a record
// are fields from a later weft.
#include "profile/storage.h"

#include <stdckdint.h>

static void read_run(struct profile *profile, struct cursor *in)
{
    struct profile_run run;
    run.command = cursor_text(in);
    run.instrumentation = cursor_text(in);
    run.started_unix_ns = take_number(in);
    run.cores = take_u32(in);
    run.every_call = take_number(in);
    if (!in->failed)
        profile->run = run;
}

static void read_module(struct profile *profile, struct cursor *in)
{
    struct profile_module module;
    module.path = cursor_text(in);
    module.name = cursor_text(in);
    module.symbols = cursor_text(in);
    module.is_system = take_number(in);
    module.build_id = cursor_take(in, take_number(in));
    if (in->failed)
        return;
    vec_push(&profile->modules, module);
    vec_extend_to(&profile->coverage, profile->modules.count);
}

static void read_function(struct profile *profile, struct cursor *in)
{
    struct profile_function function;
    function.module = take_below(in, profile->modules.count);
    function.address = take_number(in);
    function.symbol = cursor_text(in);
    if (!in->failed)
        vec_push(&profile->functions, function);
}

static void read_path(struct profile *profile, struct cursor *in)
{
    uint32_t number = (uint32_t)profile->paths.count;
    uint64_t flags = take_number(in);
    uint32_t distance = take_below(in, number);
    struct profile_path path = {
        .kind = checked_below(in, flags & PATH_KIND_MASK, PROFILE_PATH_UNPLACED + 1),
        .parent = distance ? number - distance : 0,
        .calls_are_lower_bound = flags & PATH_LOWER_BOUND,
    };
    if (path.kind == PROFILE_PATH_CALL || path.kind == PROFILE_PATH_FOLD)
        path.function = take_item(in, profile->functions.count);
    if (path.kind == PROFILE_PATH_FOLD)
        path.target = number - take_item(in, number);
    if (path.kind == PROFILE_PATH_TASK)
        path.name = cursor_text(in);
    if (!in->failed)
        vec_push(&profile->paths, path);
}

static void read_paths(struct profile *profile, struct cursor *in)
{
    while (cursor_left(in) && profile->paths.count <= TABLE_MAX_ITEMS)
        read_path(profile, in);
}

static void read_process(struct profile *profile, struct cursor *in)
{
    struct profile_process process;
    process.pid = take_u32(in);
    process.parent_pid = take_u32(in);
    process.name = cursor_text(in);
    if (!in->failed)
        vec_push(&profile->processes, process);
}

static void read_thread(struct profile *profile, struct cursor *in)
{
    struct profile_thread thread;
    thread.process = take_below(in, profile->processes.count);
    thread.tid = take_u32(in);
    thread.start_ns = take_number(in);
    thread.name = cursor_text(in);
    if (!in->failed)
        vec_push(&profile->threads, thread);
}

static void read_object(struct profile *profile, struct cursor *in)
{
    struct profile_object object;
    object.process = take_below(in, profile->processes.count);
    object.idle = take_number(in);
    object.address = take_number(in);
    object.kind = cursor_text(in);
    object.name = cursor_text(in);
    object.symbol = cursor_text(in);
    if (!in->failed)
        vec_push(&profile->objects, object);
}

static void read_label(struct profile *profile, struct cursor *in)
{
    const char *name = cursor_text(in);
    if (!in->failed)
        vec_push(&profile->labels, name);
}

static void read_thread_name(struct profile *profile, struct cursor *in)
{
    uint32_t thread = take_item(in, profile->threads.count);
    const char *name = cursor_text(in);
    if (!in->failed)
        profile->threads.items[thread].name = name;
}

static void read_object_name(struct profile *profile, struct cursor *in)
{
    uint32_t object = take_item(in, profile->objects.count);
    const char *name = cursor_text(in);
    if (!in->failed)
        profile->objects.items[object].name = name;
}

static void read_coverage(struct profile *profile, struct cursor *in)
{
    struct profile_coverage coverage = {};
    coverage.module = take_item(in, profile->modules.count);
    coverage.functions = take_u32(in);
    coverage.instrumented = take_u32(in);
    coverage.unseen_returns = take_u32(in);
    vec_extend_to(&coverage.left_out, take_length(in, 3));
    vec_each (left_out, &coverage.left_out) {
        left_out->address = take_number(in);
        left_out->symbol = cursor_text(in);
        left_out->reason = cursor_text(in);
    }
    if (in->failed) {
        vec_free(&coverage.left_out);
        return;
    }
    vec_free(&profile->coverage.items[coverage.module].left_out);
    profile->coverage.items[coverage.module] = coverage;
}

// A slice's share of each column follows that of the slice before it in the same part.
static struct slice_place take_slice_place(const struct profile_storage *storage, struct cursor *in)
{
    struct slice_place place = {.part = (uint32_t)storage->parts.count - 1};
    const struct slice_place *previous =
        storage->places.count ? &storage->places.items[storage->places.count - 1] : nullptr;
    size_t columns = take_length(in, 1);
    for (size_t id = COLUMN_ACTIVITIES; id < COLUMN_ACTIVITIES + columns; id++) {
        uint64_t size = take_number(in);
        if (id >= FORMAT_COLUMNS)
            continue;
        if (previous && previous->part == place.part)
            place.offsets[id] = previous->offsets[id] + previous->sizes[id];
        size_t left = storage->parts.items[place.part].columns[id].plain_size - place.offsets[id];
        place.sizes[id] = checked_below(in, size, left + 1);
    }
    return place;
}

static void read_slice(struct profile *profile, struct cursor *in)
{
    struct profile_slice_head head;
    head.snapshot = take_u32(in);
    head.frame_label = take_below(in, profile->labels.count);
    head.start_ns = take_number(in);
    if (ckd_add(&head.end_ns, head.start_ns, take_number(in)))
        cursor_fail(in);
    uint64_t reach_ns = take_number(in);
    head.earliest_span_ns = head.start_ns - min_u64(reach_ns, head.start_ns);
    struct slice_place place = take_slice_place(profile->storage, in);
    if (in->failed)
        return;
    vec_push(&profile->slices, head);
    vec_push(&profile->storage->places, place);
    profile->end.end_ns = max_u64(profile->end.end_ns, head.end_ns);
}

static void read_late_waker(struct profile *profile, struct cursor *in)
{
    struct profile_storage *storage = profile->storage;
    struct profile_late_waker waker;
    waker.ticket = take_u32(in);
    waker.waker_path = take_below(in, profile->paths.count);
    waker.waker_thread = take_below(in, profile->threads.count);
    if (in->failed)
        return;
    vec_push(&storage->late_wakers, waker);
    *table_slot(&storage->late_waker_by_ticket, waker.ticket) =
        (uint32_t)storage->late_wakers.count;
}

static void read_note(struct profile *profile, struct cursor *in)
{
    const char *note = cursor_text(in);
    if (!in->failed)
        vec_push(&profile->notes, note);
}

static void read_end(struct profile *profile, struct cursor *in)
{
    struct profile_end end = {};
    end.end_ns = take_number(in);
    end.exit_status = (int32_t)take_u32(in);
    vec_extend_to(&end.interrupted, take_length(in, 5));
    vec_each (state, &end.interrupted) {
        state->thread = take_item(in, profile->threads.count);
        state->path = take_below(in, profile->paths.count);
        state->object = take_below(in, profile->objects.count);
        state->holder_thread = take_below(in, profile->threads.count);
        state->waited_ns = take_number(in);
    }
    if (in->failed) {
        vec_free(&end.interrupted);
        return;
    }
    vec_free(&profile->end.interrupted);
    profile->end = end;
    profile->has_ended = true;
}

static void (*const readers[RECORD_KINDS])(struct profile *, struct cursor *) = {
    [RECORD_RUN] = read_run,
    [RECORD_MODULE] = read_module,
    [RECORD_FUNCTION] = read_function,
    [RECORD_PATHS] = read_paths,
    [RECORD_PROCESS] = read_process,
    [RECORD_THREAD] = read_thread,
    [RECORD_OBJECT] = read_object,
    [RECORD_LABEL] = read_label,
    [RECORD_THREAD_NAME] = read_thread_name,
    [RECORD_OBJECT_NAME] = read_object_name,
    [RECORD_COVERAGE] = read_coverage,
    [RECORD_SLICE] = read_slice,
    [RECORD_LATE_WAKER] = read_late_waker,
    [RECORD_NOTE] = read_note,
    [RECORD_END] = read_end,
};

static bool has_too_many_items(const struct profile *profile)
{
    size_t counts[] = {profile->modules.count,   profile->functions.count, profile->paths.count,
                       profile->processes.count, profile->threads.count,   profile->objects.count,
                       profile->labels.count,    profile->slices.count,    profile->notes.count};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i] > TABLE_MAX_ITEMS)
            return true;
    return false;
}

enum records_state records_read(struct profile *profile, struct span records)
{
    for (struct cursor in = cursor_at(records, 0); cursor_left(&in);) {
        uint64_t kind = take_number(&in);
        struct cursor body = cursor_at(cursor_take(&in, take_number(&in)), 0);
        if (!in.failed && kind < RECORD_KINDS && readers[kind])
            readers[kind](profile, &body);
        if (in.failed || body.failed)
            return RECORDS_MALFORMED;
        if (has_too_many_items(profile))
            return RECORDS_TOO_MANY;
    }
    return RECORDS_READ;
}
