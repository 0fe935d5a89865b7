#include "analysis/diff/diff.h"

#include <math.h>

void diff_init(struct diff *diff, struct query *old, struct query *new, enum metric metric)
{
    *diff = (struct diff){.queries = {old, new}, .metric = metric};
    diff_match_functions(diff);
}

void diff_free(struct diff *diff)
{
    vec_free(&diff->identities);
    vec_free(&diff->notes);
    arena_free(&diff->arena);
}

void diff_note(struct diff *diff, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vec_push(&diff->notes, arena_vprintf(&diff->arena, format, args));
    va_end(args);
}

const struct profile *diff_profile(const struct diff *diff, enum side side)
{
    return analysis_profile(query_analysis(diff->queries[side]));
}

struct diff_row diff_row_of(const struct diff *diff, uint32_t identity)
{
    const struct identity *known = &diff->identities.items[identity];
    return (struct diff_row){known->name, known->old_name, known->module, .identity = identity};
}

void diff_row_add(struct diff_row *row, enum side side, const struct cost *cost)
{
    struct cost *to = &row->costs[side];
    row->is_in[side] = true;
    to->calls += cost->calls;
    to->self_ns += cost->self_ns;
    to->self_wait_ns += cost->self_wait_ns;
    to->total_ns += cost->total_ns;
    to->total_wait_ns += cost->total_wait_ns;
}

void diff_row_measure(struct diff_row *row, enum metric metric)
{
    uint64_t old = metric_value(metric, &row->costs[OLD]);
    row->change = (int64_t)(metric_value(metric, &row->costs[NEW]) - old);
    row->change_percent = old ? 100.0 * (double)row->change / (double)old : INFINITY;
    row->status = !row->is_in[OLD]   ? "added"
                  : !row->is_in[NEW] ? "removed"
                  : row->change      ? "changed"
                                     : "same";
}

struct diff_row diff_whole_row(const struct diff *diff)
{
    struct diff_row row = {.name = "(all)", .detail = ""};
    for (enum side side = OLD; side < SIDES; side++) {
        const struct call_tree *tree = query_call_tree(diff->queries[side]);
        const struct cost *root = &tree->nodes.items[0].cost;
        diff_row_add(&row, side,
                     &(struct cost){tree->calls, root->total_ns, root->total_wait_ns,
                                    root->total_ns, root->total_wait_ns});
        row.within[side] = metric_value(diff->metric, &row.costs[side]);
    }
    diff_row_measure(&row, diff->metric);
    return row;
}

struct formatted diff_format_growth(uint64_t old, uint64_t new)
{
    if (old == new || !old)
        return old == new ? (struct formatted){"0%"} : (struct formatted){"new"};
    struct formatted result;
    double ratio = (double)new / (double)old;
    if (ratio >= 10)
        snprintf(result.text, sizeof result.text, "%.*fx", ratio < 100, ratio);
    else
        snprintf(result.text, sizeof result.text, "%+.*f%%", ratio > 0.999 && ratio < 1.001 ? 3 : 1,
                 100 * (ratio - 1));
    return result;
}
