// Notes on how far a call tree can be trusted.
#include "analysis/engine.h"
#include "base/units.h"

struct tally {
    uint64_t estimated_ns, outside_ns, unplaced_calls, unplaced_ns;
    uint64_t *unnamed_ns; // For each module.
    bool *has_unnamed;
};

static void tally_nodes(struct query *query, struct tally *tally)
{
    const struct call_tree *tree = &query->tree;
    struct analysis *analysis = query->analysis;
    bool *is_unnamed = memory_zeroed(analysis->functions.count, sizeof *is_unnamed);
    for (uint32_t i = 0; i < analysis->functions.count; i++)
        is_unnamed[i] = analysis_function_is_unnamed(analysis, i);
    uint32_t unplaced_end = 0;
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        const struct call_node *node = &tree->nodes.items[i];
        uint64_t run_ns = cost_self_run_ns(&node->cost);
        tally->estimated_ns += node->estimated ? run_ns : 0;
        tally->outside_ns += node->function == FUNCTION_OUTSIDE ? run_ns : 0;
        if (node->function == FUNCTION_UNPLACED)
            unplaced_end = node->end;
        if (i < unplaced_end) {
            tally->unplaced_calls += node->cost.calls;
            tally->unplaced_ns += run_ns;
        }
        if (is_unnamed[node->function]) {
            uint32_t module = analysis->functions.items[node->function].module;
            tally->unnamed_ns[module] += run_ns;
            tally->has_unnamed[module] = true;
        }
    }
    free(is_unnamed);
}

static void note_unnamed(struct query *query, const struct tally *tally, uint64_t run_ns)
{
    uint64_t unnamed_ns = 0;
    size_t worst = 0, modules = 0;
    for (size_t i = 0; i < query->profile->modules.count; i++) {
        if (!tally->has_unnamed[i])
            continue;
        unnamed_ns += tally->unnamed_ns[i];
        if (!modules++ || tally->unnamed_ns[i] > tally->unnamed_ns[worst])
            worst = i;
    }
    if (modules)
        query_note(query,
                   "%s of the running time is in functions that have no symbol, %s %s. Install its "
                   "debug symbols, set DEBUGINFOD_URLS, or give `weft report` the folder of an "
                   "unstripped copy with --symbols DIR.",
                   format_share(unnamed_ns, run_ns).text, modules > 1 ? "most of it in" : "in",
                   query->profile->modules.items[worst].name);
}

void note_tree_quality(struct query *query)
{
    const struct call_tree *tree = &query->tree;
    uint64_t run_ns = cost_total_run_ns(&tree->nodes.items[0].cost);
    struct tally tally = {
        .unnamed_ns = arena_new(&query->arena, uint64_t, query->profile->modules.count),
        .has_unnamed = arena_new(&query->arena, bool, query->profile->modules.count),
    };
    tally_nodes(query, &tally);
    note_unnamed(query, &tally, run_ns);
    if (tally.outside_ns > run_ns / 2)
        query_note(query,
                   "%s of the running time is outside any instrumented function: in the loader, a "
                   "system library or code that was left out. `--view coverage` shows what was "
                   "instrumented, and `weft record --module GLOB` opens a system library.",
                   format_share(tally.outside_ns, run_ns).text);
    query->estimated_ns = tally.estimated_ns;
    if (tally.unplaced_calls || tally.unplaced_ns)
        query_note(
            query,
            "The call tree outgrew its budget: %s of the calls and %s of the running time "
            "have no path, and are under \"(path not kept)\" in trees. Counts by function "
            "and by caller are still exact. Record with --skip or --only for a smaller tree.",
            format_share(tally.unplaced_calls, tree->calls).text,
            format_share(tally.unplaced_ns, run_ns).text);
}
