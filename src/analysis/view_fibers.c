#include "analysis/timeline.h"
#include "analysis/view_parts.h"

#define NO_FIBER UINT32_MAX

struct fiber_tally {
    struct fiber_row row;
    VEC(struct resumer_row) resumers;
};

struct fiber_builder {
    struct query *query;
    uint32_t *entry_of_path;
    uint32_t *tally_of_entry; // Index + 1.
    VEC(struct fiber_tally) tallies;
    struct table resumer_by_key; // Index + 1, by entry and stack.
};

// For each path, the entry function of the fiber that it ran on.
static uint32_t *find_entries(const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    uint32_t *entries = memory_zeroed(profile->paths.count, sizeof *entries);
    entries[0] = NO_FIBER;
    for (size_t i = 1; i < profile->paths.count; i++) {
        const struct profile_path *path = &profile->paths.items[i];
        entries[i] = path->kind == PROFILE_PATH_FIBER ? FUNCTION_OUTSIDE : entries[path->parent];
        if (entries[i] == FUNCTION_OUTSIDE)
            entries[i] = path->kind == PROFILE_PATH_UNPLACED
                             ? FUNCTION_UNPLACED
                             : analysis->function_of[path->function];
    }
    return entries;
}

static struct fiber_tally *tally_of(struct fiber_builder *builder, uint32_t entry)
{
    if (!builder->tally_of_entry[entry]) {
        vec_push(&builder->tallies, {.row.entry = entry});
        builder->tally_of_entry[entry] = (uint32_t)builder->tallies.count;
    }
    return &builder->tallies.items[builder->tally_of_entry[entry] - 1];
}

static void add_switches(struct fiber_builder *builder, const struct profile_fiber_cost *fiber)
{
    struct query *query = builder->query;
    uint32_t entry = query->analysis->function_of[fiber->entry_function];
    if (query->fiber_entries && !query->fiber_entries[entry])
        return;
    struct fiber_tally *tally = tally_of(builder, entry);
    tally->row.count += fiber->begun;
    tally->row.switches += fiber->switches;
    tally->row.suspended_ns += fiber->suspended_ns;
    if (!fiber->switches)
        return;
    uint32_t stack = analysis_whole_shape(query->analysis)->places[fiber->resumer_path].node;
    uint32_t *slot = table_slot(&builder->resumer_by_key, table_pair(entry, stack));
    if (!*slot) {
        vec_push(&tally->resumers, {.path = fiber->resumer_path});
        *slot = (uint32_t)tally->resumers.count;
    }
    tally->resumers.items[*slot - 1].switches += fiber->switches;
}

static void add_slice(void *context, const struct profile_slice *slice)
{
    struct fiber_builder *builder = context;
    vec_each (activity, &slice->activities) {
        vec_each (fiber, &activity->fibers)
            add_switches(builder, fiber);
        vec_each (cost, &activity->costs) {
            if (builder->entry_of_path[cost->path] == NO_FIBER)
                continue;
            struct fiber_row *row = &tally_of(builder, builder->entry_of_path[cost->path])->row;
            row->run_ns += cost->self_ns - cost->wait_ns;
            row->wait_ns += cost->wait_ns;
        }
    }
}

static int most_switches_first(const void *left, const void *right)
{
    const struct resumer_row *a = left, *b = right;
    return first_order(descending(a->switches, b->switches), descending(b->path, a->path));
}

static struct fiber_row finish_row(struct report *report, struct fiber_tally *tally)
{
    vec_sort(&tally->resumers, most_switches_first);
    VEC(uint32_t) functions = {};
    struct table listed = {};
    struct stack stack = {};
    vec_each (resumer, &tally->resumers) {
        analysis_stack(report->query->analysis, resumer->path, &stack);
        vec_each (function, &stack) {
            uint32_t *is_listed = table_slot(&listed, *function);
            if (!*is_listed)
                vec_push(&functions, *function);
            *is_listed = true;
        }
    }
    vec_free(&stack);
    table_free(&listed);
    tally->row.resumed_by = report_inner_list(report, &functions);
    tally->row.resumers = report_inner_list(report, &tally->resumers);
    return tally->row;
}

static int most_running_first(const void *left, const void *right)
{
    const struct fiber_row *a = left, *b = right;
    return first_order(descending(a->run_ns, b->run_ns), descending(b->entry, a->entry));
}

// The few instructions before a fiber's first function, or after its last, are no fiber of their
// own.
static bool is_a_fiber(const struct query *query, const struct fiber_row *row)
{
    bool has_time = row->run_ns || row->wait_ns;
    if (query->paths && !query->fiber_entries && !has_time)
        return false;
    return row->entry != FUNCTION_OUTSIDE || row->count;
}

static bool build_fibers(struct report *report, struct error *)
{
    struct query *query = report->query;
    struct fiber_builder builder = {
        .query = query,
        .entry_of_path = find_entries(query->analysis),
        .tally_of_entry = arena_new(&report->arena, uint32_t, query->analysis->functions.count),
    };
    bool has_fibers = false;
    vec_each (path, &query->profile->paths)
        has_fibers |= path->kind == PROFILE_PATH_FIBER;
    query_each_slice(query, PROFILE_EVENTS | (has_fibers ? PROFILE_COSTS : 0), add_slice, &builder);
    VEC(struct fiber_row) rows = {};
    vec_each (tally, &builder.tallies) {
        struct fiber_row row = finish_row(report, tally);
        if (is_a_fiber(query, &row))
            vec_push(&rows, row);
    }
    vec_sort(&rows, most_running_first);
    report_take_rows(report, &rows);
    free(builder.entry_of_path);
    vec_free(&builder.tallies);
    table_free(&builder.resumer_by_key);
    return true;
}

static const struct column name_columns[] = {{"name", COLUMN_FUNCTION, 0, nullptr}, {}};
static const struct row_type name_type = {sizeof(uint32_t), name_columns};

static const struct column resumer_columns[] = {
    COLUMN("stack", STACK, resumer_row, path),
    COLUMN("switches", COUNT, resumer_row, switches),
    {},
};
static const struct row_type resumer_type = {sizeof(struct resumer_row), resumer_columns};

static const struct column fiber_columns[] = {
    COLUMN("entry", FUNCTION, fiber_row, entry),
    COLUMN("module", MODULE, fiber_row, entry),
    COLUMN("file", FILE, fiber_row, entry),
    COLUMN("line", LINE, fiber_row, entry),
    COLUMN("count", COUNT, fiber_row, count),
    COLUMN("switches", COUNT, fiber_row, switches),
    COLUMN("run_ns", NS, fiber_row, run_ns),
    COLUMN("wait_ns", NS, fiber_row, wait_ns),
    COLUMN("suspended_ns", NS, fiber_row, suspended_ns),
    LIST_COLUMN("resumed_by", &name_type, fiber_row, resumed_by),
    LIST_COLUMN("resumers", &resumer_type, fiber_row, resumers),
    {},
};

const struct view fibers_view = {
    .name = "fibers",
    .row_type = {sizeof(struct fiber_row), fiber_columns},
    .why_empty = "No stack was switched in this selection, so there are no fibers. Stackless "
                 "coroutines (C++20, async Rust) are ordinary calls: see `--view top-down`.",
    .build = build_fibers,
};
