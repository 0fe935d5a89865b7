#include "analysis/diff/gate.h"

static const char *path_of(const struct diff *diff, enum side side)
{
    return diff_profile(diff, side)->path;
}

// A closed snapshot is whole, whatever became of the run after it.
static bool reaches_the_end(const struct diff *diff, enum side side)
{
    const struct profile *profile = diff_profile(diff, side);
    const struct query_extent *extent = query_extent(diff->queries[side]);
    if (!extent->slices.count)
        return true;
    uint32_t last = profile->slices.items[extent->slices.items[extent->slices.count - 1]].snapshot;
    vec_each (slice, &profile->slices)
        if (slice->snapshot > last)
            return false;
    return true;
}

static int ending_signal(const struct diff *diff, enum side side)
{
    const struct profile_end *end = &diff_profile(diff, side)->end;
    bool is_signal = end->exit_status > 128 && end->exit_status <= 128 + 64;
    return is_signal && reaches_the_end(diff, side) ? end->exit_status - 128 : 0;
}

static void check_side(struct diff *diff, enum side side)
{
    const struct profile *profile = diff_profile(diff, side);
    int signal_number = ending_signal(diff, side);
    if ((!profile->has_ended || profile->damage) && reaches_the_end(diff, side))
        diff_note(diff, "%s is cut short or still being written, so its figures are too low.",
                  profile->path);
    else if (query_call_tree(diff->queries[side])->nodes.count == 1)
        diff_note(diff, "Nothing in %s is selected.", profile->path);
    else if (signal_number && !ending_signal(diff, side == OLD ? NEW : OLD))
        diff_note(diff, "The run in %s was cut short by signal %d, and the other was not.",
                  profile->path, signal_number);
}

static void check_instrumentation(struct diff *diff)
{
    const struct profile_run *old = &diff_profile(diff, OLD)->run;
    const struct profile_run *new = &diff_profile(diff, NEW)->run;
    if (strcmp(old->instrumentation, new->instrumentation) != 0)
        diff_note(diff,
                  "The recordings were instrumented differently: %s with %s, and %s with %s. "
                  "Record both with the same options.",
                  path_of(diff, OLD), *old->instrumentation ? old->instrumentation : "the defaults",
                  path_of(diff, NEW),
                  *new->instrumentation ? new->instrumentation : "the defaults");
    else if (old->every_call != new->every_call && diff->metric != METRIC_CALLS)
        diff_note(diff,
                  "The recordings were instrumented differently: only %s has --every-call, which "
                  "makes calls slower. Their counts can still be compared, with --metric calls.",
                  path_of(diff, old->every_call ? OLD : NEW));
}

static bool has_unmatchable(const struct diff *diff)
{
    vec_each (identity, &diff->identities)
        if (identity->is_unmatchable)
            return true;
    return false;
}

bool diff_check_comparable(struct diff *diff)
{
    size_t earlier_notes = diff->notes.count;
    check_side(diff, OLD);
    check_side(diff, NEW);
    check_instrumentation(diff);
    bool is_comparable = diff->notes.count == earlier_notes;

    int32_t old_status = diff_profile(diff, OLD)->end.exit_status;
    int32_t new_status = diff_profile(diff, NEW)->end.exit_status;
    if (is_comparable && old_status != new_status)
        diff_note(diff, "The old run exited with status %d, and the new one with %d.",
                  (int)old_status, (int)new_status);
    if (has_unmatchable(diff))
        diff_note(diff, "Functions with no symbol cannot be matched across builds, so they show as "
                        "added and removed, and --fail-over counts them only in the whole.");
    return is_comparable;
}

static bool is_over(uint64_t part, uint64_t whole, uint64_t share)
{
    return (unsigned __int128)part * 100 * GATE_PERCENT > (unsigned __int128)whole * share;
}

static bool is_under(uint64_t part, uint64_t whole, uint64_t share)
{
    return (unsigned __int128)part * 100 * GATE_PERCENT < (unsigned __int128)whole * share;
}

static bool has_grown(const struct diff_row *row, const struct diff_row *whole,
                      struct gate_limits limits)
{
    bool is_large =
        !is_under(row->within[NEW], whole->within[NEW], limits.min_share) ||
        (row->within[OLD] && !is_under(row->within[OLD], whole->within[OLD], limits.min_share));
    return is_large && row->change > 0 &&
           is_over((uint64_t)row->change, row->within[OLD], limits.growth);
}

// A function that seems new may be one of those that the old recording could not name.
static void find_unnamed_modules(const struct diff *diff, struct interner *modules)
{
    vec_each (item, query_functions(diff->queries[OLD])) {
        const struct identity *identity =
            &diff->identities.items[diff->identity_of[OLD][item->function]];
        if (identity->is_unmatchable)
            interner_add(modules, span_of_text(identity->module));
    }
}

struct diff_rows diff_regressions(struct diff *diff, struct gate_limits limits)
{
    struct diff_rows regressions = {}, functions = diff_build(diff, diff_flat_view);
    struct diff_row whole = diff_whole_row(diff);
    struct interner unnamed_modules = {};
    find_unnamed_modules(diff, &unnamed_modules);
    if (has_grown(&whole, &whole, limits))
        vec_push(&regressions, whole);
    vec_each (row, &functions) {
        bool is_doubtful =
            diff->identities.items[row->identity].is_unmatchable ||
            (!row->is_in[OLD] && interner_find(&unnamed_modules, span_of_text(row->detail)));
        if (!is_doubtful && has_grown(row, &whole, limits))
            vec_push(&regressions, *row);
    }
    interner_free(&unnamed_modules);
    vec_free(&functions);
    return regressions;
}
