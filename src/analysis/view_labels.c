// The tasks and frames views.
#include "analysis/timeline.h"
#include "analysis/view_parts.h"
#include "base/glob.h"

enum { SLOWEST_KEPT = 5 };

struct label_tally {
    struct label_row row;
    VEC(struct profile_duration_count) durations;
    struct table index_by_duration; // Index + 1.
    struct interval_row slowest[SLOWEST_KEPT];
    size_t slowest_count;
};

struct label_builder {
    const struct profile *profile;
    enum profile_span_kind kind;
    struct interner names;    // Labels with the same text, as in two processes, are one row.
    uint32_t *tally_of_label; // Index + 1.
    VEC(struct label_tally) tallies;
};

static struct label_tally *tally_of(struct label_builder *builder, uint32_t label)
{
    uint32_t *number = &builder->tally_of_label[label];
    if (!*number) {
        const char *name = builder->profile->labels.items[label];
        *number = interner_add(&builder->names, span_of_text(name));
        if (*number > builder->tallies.count)
            vec_push(&builder->tallies, {.row.name = name});
    }
    return &builder->tallies.items[*number - 1];
}

static void add_cost(struct label_tally *tally, const struct profile_label_cost *cost)
{
    tally->row.total_ns += cost->total_ns;
    tally->row.run_ns += cost->run_ns;
    tally->row.max_ns = max_u64(tally->row.max_ns, cost->max_ns);
    vec_each (duration, &cost->durations) {
        uint32_t *slot = table_slot(&tally->index_by_duration, duration->duration_ns);
        if (!*slot) {
            vec_push(&tally->durations, {.duration_ns = duration->duration_ns});
            *slot = (uint32_t)tally->durations.count;
        }
        tally->durations.items[*slot - 1].count += duration->count;
        tally->row.count += duration->count;
    }
}

static void offer_slow_one(struct label_tally *tally, struct interval_row interval)
{
    size_t at = tally->slowest_count;
    tally->slowest_count += at < SLOWEST_KEPT;
    for (; at; at--) {
        struct interval_row above = tally->slowest[at - 1];
        if (above.end_ns - above.start_ns >= interval.end_ns - interval.start_ns)
            break;
        if (at < SLOWEST_KEPT)
            tally->slowest[at] = above;
    }
    if (at < SLOWEST_KEPT)
        tally->slowest[at] = interval;
}

static void add_slice(void *context, const struct profile_slice *slice)
{
    struct label_builder *builder = context;
    vec_each (activity, &slice->activities) {
        uint32_t tid = builder->profile->threads.items[activity->thread].tid;
        vec_each (cost, &activity->labels)
            if (cost->kind == builder->kind)
                add_cost(tally_of(builder, cost->label), cost);
        vec_each (span, &activity->spans)
            if (span->kind == builder->kind)
                offer_slow_one(
                    tally_of(builder, span->subject),
                    (struct interval_row){span->start_ns, span->end_ns, span->run_ns, tid});
    }
}

static int shortest_first(const void *left, const void *right)
{
    const struct profile_duration_count *a = left, *b = right;
    return descending(b->duration_ns, a->duration_ns);
}

// By nearest rank. Durations are rounded, so the slowest is replaced by its exact time.
static uint64_t percentile_ns(const struct label_tally *tally, uint64_t percent)
{
    uint64_t count = tally->row.count, seen = 0;
    uint64_t rank = count / 100 * percent + (count % 100 * percent + 99) / 100;
    vec_each (duration, &tally->durations) {
        seen += duration->count;
        if (seen >= rank && rank < count)
            return min_u64(duration->duration_ns, tally->row.max_ns);
    }
    return tally->row.max_ns;
}

static struct label_row finish_row(struct report *report, struct label_tally *tally)
{
    vec_sort(&tally->durations, shortest_first);
    tally->row.p50_ns = percentile_ns(tally, 50);
    tally->row.p99_ns = percentile_ns(tally, 99);
    tally->row.slowest = (struct row_list){
        arena_copy(&report->arena, tally->slowest, tally->slowest_count * sizeof *tally->slowest),
        tally->slowest_count};
    vec_free(&tally->durations);
    table_free(&tally->index_by_duration);
    return tally->row;
}

static int longest_first(const void *left, const void *right)
{
    const struct label_row *a = left, *b = right;
    return first_order(descending(a->total_ns, b->total_ns), strcmp(a->name, b->name));
}

static bool is_selected(const struct report *report, const char *name)
{
    const struct selection *selection = report->query->selection;
    if (report->view == &tasks_view)
        return patterns_match(&selection->tasks, name);
    return !selection->frame || glob_match(selection->frame, name);
}

static void collect_labels(struct report *report, struct query *query)
{
    struct label_builder builder = {
        .profile = query->profile,
        .kind = report->view == &tasks_view ? PROFILE_SPAN_TASK : PROFILE_SPAN_FRAME,
        .tally_of_label = arena_new(&report->arena, uint32_t, query->profile->labels.count),
    };
    if (query->profile->labels.count > 1)
        query_each_slice(query, PROFILE_EVENTS | PROFILE_SPANS, add_slice, &builder);
    VEC(struct label_row) rows = {};
    vec_each (tally, &builder.tallies) {
        struct label_row row = finish_row(report, tally);
        if (row.count && is_selected(report, row.name))
            vec_push(&rows, row);
    }
    vec_sort(&rows, longest_first);
    report_take_rows(report, &rows);
    vec_free(&builder.tallies);
    interner_free(&builder.names);
}

static bool build_labels(struct report *report, struct error *)
{
    // Statistics are kept by name and thread, in the ordinary slices: there, --task and --frame
    // choose rows, and paths mean nothing.
    const struct selection *asked = report->query->selection;
    struct selection selection = {.snapshot = asked->snapshot,
                                  .has_until = asked->has_until,
                                  .from_ns = asked->from_ns,
                                  .until_ns = asked->until_ns,
                                  .processes = asked->processes,
                                  .threads = asked->threads,
                                  .thread_id = asked->thread_id};
    struct query *query = query_new(report->query->analysis, &selection);
    collect_labels(report, query);
    report_end_query(report, query);
    if (report->rows.count &&
        (report->query->functions || report->query->modules || report->query->fiber_entries))
        report_note(report,
                    "These figures are for whole %s: --function, --module and --fiber do not "
                    "narrow them.",
                    report->view->name);
    return true;
}

static const struct column interval_columns[] = {
    COLUMN("start_ns", NS, interval_row, start_ns),
    COLUMN("end_ns", NS, interval_row, end_ns),
    COLUMN("run_ns", NS, interval_row, run_ns),
    COLUMN("tid", NUMBER, interval_row, tid),
    {},
};
static const struct row_type interval_type = {sizeof(struct interval_row), interval_columns};

static const struct column label_columns[] = {
    COLUMN("name", TEXT, label_row, name),
    COLUMN("count", COUNT, label_row, count),
    COLUMN("total_ns", NS, label_row, total_ns),
    COLUMN("run_ns", NS, label_row, run_ns),
    COLUMN("p50_ns", NS, label_row, p50_ns),
    COLUMN("p99_ns", NS, label_row, p99_ns),
    COLUMN("max_ns", NS, label_row, max_ns),
    LIST_COLUMN("slowest", &interval_type, label_row, slowest),
    {},
};

const struct view tasks_view = {
    .name = "tasks",
    .row_type = {sizeof(struct label_row), label_columns},
    .why_empty = "No task ended in this selection. Mark tasks with weft_task_begin and "
                 "weft_task_end from weft.h, or with ITT's task calls.",
    .build = build_labels,
};

const struct view frames_view = {
    .name = "frames",
    .row_type = {sizeof(struct label_row), label_columns},
    .why_empty = "No frame ended in this selection. Mark frames with weft_frame from weft.h, or "
                 "with ITT's frame calls.",
    .build = build_labels,
};
