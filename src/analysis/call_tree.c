#include "analysis/sums.h"
#include "os/large_array.h"

// Marks the nodes with anything in or below them, and counts those that are no folds.
static size_t mark_live_nodes(const struct shape *shape, struct node_sum *sums)
{
    size_t count = 1;
    for (size_t i = shape->node_count - 1; i > 0; i--) {
        if (!sums[i].is_live && !sums[i].calls && !sums[i].self_ns)
            continue;
        const struct shape_node *node = &shape->nodes[i];
        sums[i].is_live = sums[node->parent].is_live = true;
        sums[node->fold_target].is_live = true;
        count += !node->fold_target;
    }
    return count;
}

static void add_node(struct query *query, const struct shape_node *form, const struct node_sum *sum)
{
    struct call_tree *tree = &query->tree;
    uint32_t index = (uint32_t)tree->nodes.count;
    vec_push(&tree->nodes,
             {.function = form->function,
              .parent = query->node_of_shape[form->parent],
              .end = index + 1,
              .estimated = sum->estimated,
              .lower_bound = form->lower_bound,
              .cost = {sum->calls, sum->self_ns, sum->wait_ns, sum->self_ns, sum->wait_ns}});
}

static void add_fold(struct query *query, const struct shape_node *form, const struct node_sum *sum)
{
    uint32_t target = query->node_of_shape[form->fold_target];
    struct call_node *node = &query->tree.nodes.items[target];
    node->folded = true;
    node->folded_calls += sum->calls;
    node->cost.calls += sum->calls;
    node->cost.self_ns += sum->self_ns;
    node->cost.self_wait_ns += sum->wait_ns;
    node->cost.total_ns += sum->self_ns;
    node->cost.total_wait_ns += sum->wait_ns;
    vec_push(&query->tree.folds, {query->node_of_shape[form->parent], target, sum->calls});
}

static void add_up_totals(struct call_tree *tree)
{
    for (size_t i = tree->nodes.count - 1; i > 0; i--) {
        const struct call_node *node = &tree->nodes.items[i];
        struct call_node *parent = &tree->nodes.items[node->parent];
        parent->cost.total_ns += node->cost.total_ns;
        parent->cost.total_wait_ns += node->cost.total_wait_ns;
        parent->end = (uint32_t)max_u64(parent->end, node->end);
        tree->calls += node->cost.calls;
    }
}

const struct call_tree *query_call_tree(struct query *query)
{
    struct call_tree *tree = &query->tree;
    if (tree->nodes.count)
        return tree;
    const struct shape *shape = query_shape(query);
    struct node_sum *sums = sum_costs(query, shape);
    query->node_of_shape = arena_new(&query->arena, uint32_t, shape->node_count);
    tree->nodes.capacity = mark_live_nodes(shape, sums);
    tree->nodes.items = os_large_array(tree->nodes.capacity, sizeof *tree->nodes.items);
    vec_push(&tree->nodes, {.end = 1});
    for (size_t i = 1; i < shape->node_count; i++) {
        const struct shape_node *form = &shape->nodes[i];
        if (!sums[i].is_live)
            continue;
        if (form->fold_target && form->fold_target < i) { // Only a bad file has a later target.
            query->node_of_shape[i] = query->node_of_shape[form->fold_target];
            add_fold(query, form, &sums[i]);
        } else {
            query->node_of_shape[i] = (uint32_t)tree->nodes.count;
            add_node(query, form, &sums[i]);
        }
    }
    free(sums);
    add_up_totals(tree);
    note_tree_quality(query);
    return tree;
}

uint32_t query_node_of_path(struct query *query, uint32_t path)
{
    query_call_tree(query);
    return query->node_of_shape[query_shape(query)->places[path].node];
}
