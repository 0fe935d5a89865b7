#include "analysis/merge/merge.h"

#include "analysis/merge/tables.h"
#include "base/sort.h"
#include "base/text.h"
#include "os/thread.h"

// The first snapshot is written input by input, so that memory does not grow with their number.
// Later ones wait for their turn here, each in one slice that starts at time 0.
struct waiting_snapshot {
    struct profile_slice slice;
    struct slices frames;
};

struct merge {
    struct merged_tables tables;
    VEC(struct waiting_snapshot) snapshots;
    struct table snapshot_by_number; // Index + 1.
    uint64_t now_ns;                 // The end of what has been written.
    uint32_t fibers;                 // The highest fiber number so far.
    struct interner notes;
    int32_t exit_status; // The first that is not 0.
    bool is_cut_short;
    void (*warn)(const char *note);
};

static void add_note(struct merge *merge, const char *note)
{
    size_t known = merge->notes.keys.count;
    if (interner_add(&merge->notes, span_of_text(note)) > known)
        profile_write_note(merge->tables.writer, note);
}

static void add_warning(struct merge *merge, const char *note)
{
    add_note(merge, note);
    merge->warn(note);
}

struct cost_rank {
    uint64_t path, index;
};

// Processes of one input may have paths of their own for what is one merged path.
static void renumber_costs(struct profile_activity *activity, const struct renumbering *to)
{
    VEC(struct cost_rank) ranks = {};
    vec_extend_to(&ranks, activity->costs.count);
    for (size_t i = 0; i < ranks.count; i++)
        ranks.items[i] = (struct cost_rank){to->paths[activity->costs.items[i].path], i};
    vec_sort_by_leading_u64(&ranks);
    typeof(activity->costs) sorted = {};
    vec_reserve(&sorted, ranks.count);
    vec_each (rank, &ranks) {
        if (rank == ranks.items || rank[-1].path != rank->path)
            sorted.items[sorted.count++] = (struct profile_cost){.path = (uint32_t)rank->path};
        summed_add_cost(&sorted.items[sorted.count - 1], &activity->costs.items[rank->index]);
    }
    vec_free(&ranks);
    vec_free(&activity->costs);
    activity->costs = sorted;
}

static void renumber_events(struct profile_activity *activity, const struct renumbering *to)
{
    vec_each (hidden, &activity->hidden)
        hidden->function = to->functions[hidden->function];
    vec_each (wait, &activity->waits) {
        wait->object = to->objects[wait->object];
        wait->waiter_path = to->paths[wait->waiter_path];
        wait->waker_path = to->paths[wait->waker_path];
        wait->waker_thread = to->threads[wait->waker_thread];
    }
    vec_each (fiber, &activity->fibers) {
        fiber->entry_function = to->functions[fiber->entry_function];
        fiber->resumer_path = to->paths[fiber->resumer_path];
    }
    vec_each (label, &activity->labels)
        label->label = to->labels[label->label];
}

static void renumber_slices(struct merge *merge, struct slices *slices,
                            const struct renumbering *to, uint32_t earlier_fibers)
{
    vec_each (slice, slices) {
        slice->frame_label = to->labels[slice->frame_label];
        vec_each (activity, &slice->activities) {
            activity->thread = to->threads[activity->thread];
            renumber_costs(activity, to);
            renumber_events(activity, to);
            vec_each (span, &activity->spans) {
                span->subject = to->labels[span->subject];
                span->waker_thread = 0;
                span->fiber += span->fiber ? earlier_fibers : 0;
                merge->fibers = (uint32_t)max_u64(merge->fibers, span->fiber);
            }
        }
    }
}

// The shift may be negative, and so may a waiting span's start: both wrap around, and wrap back.
static void shift_slice(struct profile_slice *slice, uint64_t shift_ns)
{
    slice->start_ns += shift_ns;
    slice->end_ns += shift_ns;
    vec_each (activity, &slice->activities) {
        vec_each (span, &activity->spans) {
            span->start_ns += shift_ns;
            span->end_ns += shift_ns;
        }
    }
}

// What began before capture did may not reach back past the launch.
static void write_at_present(struct merge *merge, struct profile_slice *slice)
{
    shift_slice(slice, merge->now_ns);
    if (slice->start_ns > slice->end_ns)
        slice->start_ns = 0;
    vec_each (activity, &slice->activities)
        vec_each (span, &activity->spans)
            if (span->start_ns > span->end_ns)
                span->start_ns = 0;
    profile_write_slice(merge->tables.writer, slice);
}

static void write_snapshot(struct merge *merge, struct waiting_snapshot *snapshot)
{
    write_at_present(merge, &snapshot->slice);
    vec_each (frame, &snapshot->frames)
        write_at_present(merge, frame);
    merge->now_ns = snapshot->slice.end_ns;
}

static void waiting_snapshot_free(struct waiting_snapshot *snapshot)
{
    profile_slice_free(&snapshot->slice);
    slices_free(&snapshot->frames);
}

// Takes the slice's activities, and those of its frames, which start at `*frame`.
static void append(struct waiting_snapshot *snapshot, struct profile_slice *slice,
                   struct slices *frames, size_t *frame)
{
    struct profile_slice *whole = &snapshot->slice;
    uint64_t shift_ns = whole->end_ns - slice->start_ns;
    shift_slice(slice, shift_ns);
    whole->snapshot = slice->snapshot;
    whole->end_ns = slice->end_ns;
    vec_each (activity, &slice->activities)
        vec_push(&whole->activities, *activity);
    slice->activities.count = 0;
    vec_extend_to(&whole->concurrency_ns, slice->concurrency_ns.count);
    for (size_t running = 0; running < slice->concurrency_ns.count; running++)
        whole->concurrency_ns.items[running] += slice->concurrency_ns.items[running];
    for (; *frame < frames->count && frames->items[*frame].snapshot <= slice->snapshot; ++*frame) {
        shift_slice(&frames->items[*frame], shift_ns);
        vec_push(&snapshot->frames, frames->items[*frame]);
        frames->items[*frame] = (struct profile_slice){};
    }
}

static int by_snapshot(const void *left, const void *right)
{
    const struct profile_slice *a = left, *b = right;
    if (a->snapshot != b->snapshot)
        return a->snapshot < b->snapshot ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void add_snapshots(struct merge *merge, struct summed *input)
{
    size_t frame = 0;
    vec_sort(&input->frames, by_snapshot);
    vec_each (slice, &input->snapshots) {
        if (slice->snapshot == 1) {
            struct waiting_snapshot first = {};
            append(&first, slice, &input->frames, &frame);
            write_snapshot(merge, &first);
            waiting_snapshot_free(&first);
            continue;
        }
        uint32_t *index = table_slot(&merge->snapshot_by_number, slice->snapshot);
        if (!*index) {
            vec_push(&merge->snapshots, {});
            *index = (uint32_t)merge->snapshots.count;
        }
        append(&merge->snapshots.items[*index - 1], slice, &input->frames, &frame);
    }
}

static void add_input(struct merge *merge, struct summed *input)
{
    const struct profile *profile = input->profile;
    struct arena scratch = {};
    struct renumbering to = merged_tables_add(&merge->tables, &scratch, input, merge->now_ns);
    uint32_t earlier_fibers = merge->fibers;
    renumber_slices(merge, &input->snapshots, &to, earlier_fibers);
    renumber_slices(merge, &input->frames, &to, earlier_fibers);
    add_snapshots(merge, input);
    vec_each (note, &profile->notes)
        add_note(merge, *note);
    if (!profile->has_ended || profile->damage) {
        merge->is_cut_short = true;
        add_warning(merge, arena_printf(&scratch,
                                        "%s was cut short or is still being written, so the sum "
                                        "holds only its beginning.",
                                        profile->path));
    }
    if (!merge->exit_status)
        merge->exit_status = profile->end.exit_status;
    arena_free(&scratch);
}

struct batch {
    char *const *paths;
    size_t count;
    struct summed inputs[OS_MAX_WORKERS];
};

// Inputs are added in order by one worker, while the others read the next batch.
struct round {
    struct merge *merge;
    struct batch *adding, *reading;
    bool has_failed;
    struct error *err;
};

static void work_on_round(void *context, size_t job, size_t)
{
    struct round *round = context;
    if (job) {
        summed_read(&round->reading->inputs[job - 1], round->reading->paths[job - 1]);
        return;
    }
    for (size_t i = 0; i < round->adding->count; i++) {
        struct summed *input = &round->adding->inputs[i];
        if (!round->has_failed && !input->profile) {
            round->has_failed = true;
            *round->err = input->err;
        }
        if (!round->has_failed)
            add_input(round->merge, input);
        summed_free(input);
    }
}

static bool add_inputs(struct merge *merge, char *const *paths, size_t count, struct error *err)
{
    struct batch batches[2] = {};
    struct round round = {merge, &batches[0], &batches[1], .err = err};
    size_t batch_size = min_u64(2 * os_worker_count(), OS_MAX_WORKERS);
    do {
        struct batch *read = round.reading;
        read->paths = paths;
        read->count = round.has_failed ? 0 : min_u64(batch_size, count);
        paths += read->count;
        count -= read->count;
        os_parallel_for(1 + read->count, work_on_round, &round);
        round.reading = round.adding;
        round.adding = read;
    } while (round.adding->count);
    return !round.has_failed;
}

// A recording with no end reads as cut short, which keeps `weft diff` from trusting it.
static void finish(struct merge *merge)
{
    struct arena scratch = {};
    vec_sort(&merge->snapshots, by_snapshot);
    vec_each (snapshot, &merge->snapshots)
        write_snapshot(merge, snapshot);
    if (merge->tables.rebuilt_module.count)
        add_warning(merge, arena_printf(&scratch,
                                        "The recordings are of different builds of %s; functions "
                                        "were matched by name.",
                                        text_of(&merge->tables.rebuilt_module)));
    if (!merge->is_cut_short)
        profile_write_end(merge->tables.writer, &(struct profile_end){
                                                    .end_ns = merge->now_ns,
                                                    .exit_status = merge->exit_status,
                                                });
    arena_free(&scratch);
}

// The first input's, unless they were instrumented in different ways. Then `*odd` is one that
// differs, and the sum is comparable only with a sum of the same mixture.
static bool read_runs(struct arena *owner, char *const *paths, size_t count,
                      struct profile_run *merged, const char **odd, struct error *err)
{
    struct interner ways = {};
    size_t i = 0;
    for (struct profile_run run; i < count && profile_read_run(owner, paths[i], &run, err); i++) {
        size_t known = ways.keys.count;
        bool is_new = interner_add(&ways, span_of_text(run.instrumentation)) > known;
        if (i == 0) {
            *merged = run;
        } else if (is_new) {
            *odd = paths[i];
            merged->instrumentation =
                arena_printf(owner, "%s | %s", merged->instrumentation, run.instrumentation);
        }
        merged->every_call |= run.every_call;
    }
    interner_free(&ways);
    return i == count;
}

bool merge_recordings(char *const *inputs, size_t count, FILE *file, const char *path,
                      void (*warn)(const char *note), struct error *err)
{
    struct arena scratch = {};
    struct profile_run run = {};
    const char *odd = nullptr;
    if (!read_runs(&scratch, inputs, count, &run, &odd, err)) {
        fclose(file);
        arena_free(&scratch);
        return false;
    }
    struct merge merge = {.tables.writer = profile_writer_new(file, path, &run), .warn = warn};
    add_note(&merge, "This is a sum of recordings, laid one after another in time. It has their "
                     "totals, but no timeline of calls and waits.");
    if (odd)
        add_warning(&merge, arena_printf(&scratch,
                                         "%s was instrumented differently from %s, so some "
                                         "functions are counted in only part of the sum.",
                                         odd, inputs[0]));
    bool is_read = add_inputs(&merge, inputs, count, err);
    if (is_read)
        finish(&merge);
    bool is_written = profile_writer_close(merge.tables.writer, is_read ? err : &(struct error){});

    vec_each (snapshot, &merge.snapshots)
        waiting_snapshot_free(snapshot);
    vec_free(&merge.snapshots);
    table_free(&merge.snapshot_by_number);
    interner_free(&merge.notes);
    merged_tables_free(&merge.tables);
    arena_free(&scratch);
    return is_read && is_written;
}
