// The threads, snapshots and concurrency views, which need only each activity's sums.
#include "analysis/timeline.h"
#include "analysis/view_parts.h"

static int most_running_first(const void *left, const void *right)
{
    const struct thread_row *a = left, *b = right;
    return first_order(descending(a->cost.run_ns, b->cost.run_ns),
                       descending(b->cost.thread, a->cost.thread));
}

static bool build_threads(struct report *report, struct error *)
{
    const struct profile *profile = report->query->profile;
    VEC(struct thread_row) rows = {};
    vec_each (cost, query_threads(report->query)) {
        const struct profile_thread *thread = &profile->threads.items[cost->thread];
        const struct profile_process *process = &profile->processes.items[thread->process];
        vec_push(&rows, {process->pid, thread->tid, thread->name, process->name, *cost});
    }
    vec_sort(&rows, most_running_first);
    report_take_rows(report, &rows);
    if (rows.count && report->query->paths)
        report_note(report, "CPU time is that of whole threads, whichever functions are selected.");
    report_interrupted_threads(report);
    return true;
}

static const struct column thread_columns[] = {
    COLUMN("pid", NUMBER, thread_row, pid),
    COLUMN("tid", NUMBER, thread_row, tid),
    COLUMN("name", TEXT, thread_row, name),
    COLUMN("process", TEXT, thread_row, process),
    COLUMN("calls", COUNT, thread_row, cost.calls),
    COLUMN("run_ns", NS, thread_row, cost.run_ns),
    COLUMN("wait_ns", NS, thread_row, cost.wait_ns),
    COLUMN("cpu_ns", NS, thread_row, cost.cpu_ns),
    COLUMN("thread_id", NUMBER, thread_row, cost.thread),
    {},
};

const struct view threads_view = {
    .name = "threads",
    .row_type = {sizeof(struct thread_row), thread_columns},
    .why_empty = "No thread ran in this selection. Widen it: `--view snapshots` shows what was "
                 "captured.",
    .build = build_threads,
};

struct snapshot_builder {
    VEC(struct snapshot_row) rows;
    struct table index_by_number; // Index + 1.
};

static void add_to_snapshot(void *context, const struct profile_slice *slice)
{
    struct snapshot_builder *builder = context;
    uint32_t *slot = table_slot(&builder->index_by_number, slice->snapshot);
    if (!*slot) {
        vec_push(&builder->rows, {.number = slice->snapshot, .start_ns = slice->start_ns});
        *slot = (uint32_t)builder->rows.count;
    }
    struct snapshot_row *row = &builder->rows.items[*slot - 1];
    row->start_ns = min_u64(row->start_ns, slice->start_ns);
    row->end_ns = max_u64(row->end_ns, slice->end_ns);
    row->captured_ns += slice->end_ns - slice->start_ns;
    vec_each (activity, &slice->activities) {
        row->calls += activity->calls;
        row->run_ns += activity->self_ns - activity->wait_ns;
        row->wait_ns += activity->wait_ns;
    }
}

static bool build_snapshots(struct report *report, struct error *)
{
    struct snapshot_builder builder = {};
    query_each_slice(report->query, 0, add_to_snapshot, &builder);
    table_free(&builder.index_by_number);
    report_take_rows(report, &builder.rows);
    return true;
}

static const struct column snapshot_columns[] = {
    COLUMN("number", NUMBER, snapshot_row, number),
    COLUMN("start_ns", NS, snapshot_row, start_ns),
    COLUMN("end_ns", NS, snapshot_row, end_ns),
    COLUMN("captured_ns", NS, snapshot_row, captured_ns),
    COLUMN("calls", COUNT, snapshot_row, calls),
    COLUMN("run_ns", NS, snapshot_row, run_ns),
    COLUMN("wait_ns", NS, snapshot_row, wait_ns),
    {},
};

const struct view snapshots_view = {
    .name = "snapshots",
    .row_type = {sizeof(struct snapshot_row), snapshot_columns},
    .why_empty = NOTHING_RAN,
    .build = build_snapshots,
};

struct histogram {
    VEC(struct concurrency_row) rows; // Indexed by the number running.
    bool is_partial;                  // Only some threads or paths are selected.
    bool is_estimated;
};

static void add_time(struct histogram *histogram, size_t running, uint64_t ns)
{
    vec_extend_to(&histogram->rows, running + 1);
    histogram->rows.items[running].running = (uint32_t)running;
    histogram->rows.items[running].ns += ns;
}

// Keeps the slice's profile over time, and scales it down to the selection's running time.
static void add_scaled(struct histogram *histogram, const struct profile_slice *slice,
                       uint64_t selected_run_ns)
{
    double all_run_ns = 0;
    for (size_t n = 0; n < slice->concurrency_ns.count; n++)
        all_run_ns += (double)n * (double)slice->concurrency_ns.items[n];
    double scale = (double)selected_run_ns < all_run_ns ? (double)selected_run_ns / all_run_ns : 1;
    histogram->is_estimated |= scale < 0.99;
    for (size_t n = 0; n < slice->concurrency_ns.count; n++) {
        uint64_t ns = slice->concurrency_ns.items[n];
        double running = (double)n * scale;
        size_t fewer = (size_t)running;
        uint64_t more_ns = (uint64_t)((double)ns * (running - (double)fewer));
        add_time(histogram, min_u64(fewer, slice->activities.count), ns - more_ns);
        add_time(histogram, min_u64(fewer + 1, slice->activities.count), more_ns);
    }
}

static void add_to_histogram(void *context, const struct profile_slice *slice)
{
    struct histogram *histogram = context;
    uint64_t run_ns = 0, length_ns = slice->end_ns - slice->start_ns;
    size_t running_threads = 0;
    vec_each (activity, &slice->activities) {
        run_ns += activity->self_ns - activity->wait_ns;
        running_threads += activity->self_ns > activity->wait_ns;
    }
    if (!histogram->is_partial && slice->concurrency_ns.count) {
        for (size_t n = 0; n < slice->concurrency_ns.count; n++)
            add_time(histogram, n, slice->concurrency_ns.items[n]);
    } else if (running_threads <= 1) {
        add_time(histogram, 1, min_u64(run_ns, length_ns));
        add_time(histogram, 0, length_ns - min_u64(run_ns, length_ns));
    } else {
        add_scaled(histogram, slice, run_ns);
    }
}

static bool build_concurrency(struct report *report, struct error *)
{
    struct query *query = report->query;
    struct histogram histogram = {.is_partial = query->threads || query->paths};
    if (!query->is_known_empty)
        query_each_slice(query, 0, add_to_histogram, &histogram);
    size_t kept = 0;
    vec_each (row, &histogram.rows)
        if (row->ns)
            histogram.rows.items[kept++] = *row;
    histogram.rows.count = kept;
    report_take_rows(report, &histogram.rows);
    if (histogram.is_estimated)
        report_note(report, "Concurrency is recorded for all threads together. For this selection "
                            "the average is right, and the spread around it is an estimate.");
    return true;
}

static const struct column concurrency_columns[] = {
    COLUMN("running", NUMBER, concurrency_row, running),
    COLUMN("ns", NS, concurrency_row, ns),
    {},
};

const struct view concurrency_view = {
    .name = "concurrency",
    .row_type = {sizeof(struct concurrency_row), concurrency_columns},
    .why_empty = NOTHING_RAN,
    .build = build_concurrency,
};
