// The call tree, summed by function and by caller and callee.
#include "analysis/engine.h"

// Hidden time has no path, so it is known to be selected only for the functions that were asked
// for.
static bool has_selected_hidden_time(const struct query *query, uint32_t function)
{
    if (!query->paths)
        return true;
    return !query->selection->tasks.count && !query->fiber_entries &&
           query_lists_function(query, function) &&
           (!query->functions || query->functions[function]);
}

static void add_extras(const struct query *query, struct function_cost *function)
{
    const struct function_extra *extra = &query->extras[function->function];
    if (function->function >= FUNCTION_FIRST_REAL) {
        // The calls that were not timed are the short ones.
        function->min_ns = function->estimated ? 0 : extra->min_ns;
        // A maximum is of the timed calls and the very slow ones, which may all be below the mean.
        const struct cost *all = &function->cost;
        bool is_too_low =
            function->estimated && all->calls && extra->max_ns < all->total_ns / all->calls;
        function->max_ns = is_too_low ? 0 : extra->max_ns;
    }
    if (!extra->hidden_ns || !has_selected_hidden_time(query, function->function))
        return;
    struct cost *cost = &function->cost;
    uint64_t room_ns = query->threads_ns - min_u64(cost->total_ns, query->threads_ns);
    uint64_t hidden_ns = min_u64(extra->hidden_ns, room_ns);
    cost->total_ns += hidden_ns;
    cost->total_wait_ns += min_u64(extra->hidden_wait_ns, hidden_ns);
    function->total_estimated = true;
}

static int most_running_first(const void *left, const void *right)
{
    const struct function_cost *a = left, *b = right;
    return first_order(descending(cost_self_run_ns(&a->cost), cost_self_run_ns(&b->cost)),
                       descending(a->cost.total_ns, b->cost.total_ns),
                       descending(a->cost.calls, b->cost.calls),
                       descending(b->function, a->function));
}

struct function_progress {
    uint32_t counted_until;
    uint64_t heaviest_ns;
};

const struct function_costs *query_functions(struct query *query)
{
    struct function_costs *functions = &query->function_costs;
    if (query->has_functions)
        return functions;
    query->has_functions = true;
    const struct call_tree *tree = query_call_tree(query);
    size_t count = query->analysis->functions.count;
    vec_extend_to(functions, count);
    struct function_progress *progress = memory_zeroed(count, sizeof *progress);
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        const struct call_node *node = &tree->nodes.items[i];
        struct function_cost *function = &functions->items[node->function];
        cost_add_node(&function->cost, &progress[node->function].counted_until, tree, i);
        function->estimated |= node->estimated;
        if (!function->heaviest_node ||
            node->cost.total_ns > progress[node->function].heaviest_ns) {
            function->heaviest_node = i;
            progress[node->function].heaviest_ns = node->cost.total_ns;
        }
    }
    free(progress);

    functions->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct function_cost function = functions->items[i];
        function.function = i;
        add_extras(query, &function);
        // That root only groups other frames, so its total would count their time twice.
        bool is_mere_root = i == FUNCTION_UNPLACED && !function.cost.self_ns;
        if ((function.heaviest_node || function.total_estimated) && !is_mere_root)
            functions->items[functions->count++] = function;
    }
    vec_sort(functions, most_running_first);
    return functions;
}

struct edge_builder {
    struct call_edges *edges;
    const bool *focus;
    struct table index_by_pair; // Index + 1.
    VEC(uint32_t) counted_until;
};

static bool is_in_focus(const struct edge_builder *builder, uint32_t caller, uint32_t callee)
{
    return !builder->focus || builder->focus[caller] || builder->focus[callee];
}

static size_t edge_between(struct edge_builder *builder, uint32_t caller, uint32_t callee)
{
    uint32_t *slot = table_slot(&builder->index_by_pair, table_pair(caller, callee));
    if (!*slot) {
        vec_push(builder->edges, {.caller = caller, .callee = callee});
        vec_push(&builder->counted_until, 0);
        *slot = (uint32_t)builder->edges->count;
    }
    return *slot - 1;
}

static void add_edge_of_node(struct edge_builder *builder, const struct call_tree *tree, uint32_t i)
{
    const struct call_node *node = &tree->nodes.items[i],
                           *parent = &tree->nodes.items[node->parent];
    if (node->function < FUNCTION_FIRST_REAL ||
        !is_in_focus(builder, parent->function, node->function))
        return;
    if (parent->function == FUNCTION_UNPLACED && !node->cost.calls && !node->cost.total_ns)
        return; // It is there only as the caller of unplaced calls.
    size_t index = edge_between(builder, parent->function, node->function);
    struct cost cost = {};
    cost_add_node(&cost, &builder->counted_until.items[index], tree, i);
    struct call_edge *edge = &builder->edges->items[index];
    edge->calls += cost.calls - node->folded_calls;
    edge->total_ns += cost.total_ns;
    edge->total_wait_ns += cost.total_wait_ns;
    edge->folded |= tree->nodes.items[parent->parent].function == FUNCTION_UNPLACED;
}

void collect_call_edges(const struct call_tree *tree, const bool *focus, struct call_edges *edges)
{
    struct edge_builder builder = {.edges = edges, .focus = focus};
    for (uint32_t i = 1; i < tree->nodes.count; i++)
        add_edge_of_node(&builder, tree, i);
    vec_each (fold, &tree->folds) {
        uint32_t caller = tree->nodes.items[fold->caller].function;
        uint32_t callee = tree->nodes.items[fold->target].function;
        if (!is_in_focus(&builder, caller, callee))
            continue;
        size_t index = edge_between(&builder, caller, callee);
        edges->items[index].calls += fold->calls;
        edges->items[index].folded = true;
    }
    table_free(&builder.index_by_pair);
    vec_free(&builder.counted_until);
}

const struct call_edges *query_call_edges(struct query *query)
{
    if (!query->has_edges)
        collect_call_edges(query_call_tree(query), nullptr, &query->edges);
    query->has_edges = true;
    return &query->edges;
}
