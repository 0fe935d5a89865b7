// The union of two call trees, in which a path is a chain of identities.
#include "analysis/diff/diff.h"

struct union_node {
    uint32_t identity, parent;
    uint32_t size; // Of its subtree, itself included.
    uint32_t id;   // Its row's.
    uint64_t within[SIDES], churn;
};

struct union_tree {
    VEC(struct union_node) nodes; // Parents before their children.
    struct table node_by_step;
    uint32_t *node_of[SIDES]; // By each side's own nodes.
};

static void add_side(struct union_tree *tree, struct diff *diff, enum side side)
{
    const struct call_tree *calls = query_call_tree(diff->queries[side]);
    uint32_t *node_of = tree->node_of[side] = memory_zeroed(calls->nodes.count, sizeof *node_of);
    for (size_t n = 1; n < calls->nodes.count; n++) {
        const struct call_node *node = &calls->nodes.items[n];
        uint32_t identity = diff->identity_of[side][node->function], parent = node_of[node->parent];
        uint32_t *number = table_slot(&tree->node_by_step, table_pair(parent, identity));
        if (!*number) {
            *number = (uint32_t)tree->nodes.count;
            vec_push(&tree->nodes, {.identity = identity, .parent = parent, .size = 1});
        }
        node_of[n] = *number;
        tree->nodes.items[*number].within[side] += metric_own(diff->metric, &node->cost);
    }
}

static void sum_upwards(struct union_tree *tree)
{
    vec_each (node, &tree->nodes)
        node->churn = distance_u64(node->within[OLD], node->within[NEW]);
    for (size_t n = tree->nodes.count; --n;) {
        const struct union_node *node = &tree->nodes.items[n];
        struct union_node *parent = &tree->nodes.items[node->parent];
        parent->size += node->size;
        parent->churn += node->churn;
        parent->within[OLD] += node->within[OLD];
        parent->within[NEW] += node->within[NEW];
    }
}

struct rank {
    uint64_t churn;
    uint32_t node;
};

static int most_churn_first(const void *left, const void *right)
{
    const struct rank *a = left, *b = right;
    if (a->churn != b->churn)
        return a->churn > b->churn ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

// A parent has at least its child's churn, so it ranks first and is placed before it.
static void place_in_preorder(struct union_tree *tree, struct diff *diff, struct diff_rows *rows)
{
    struct union_node *nodes = tree->nodes.items;
    VEC(struct rank) ranks = {};
    for (uint32_t n = 1; n < tree->nodes.count; n++)
        vec_push(&ranks, {nodes[n].churn, n});
    vec_sort(&ranks, most_churn_first);
    vec_extend_to(rows, ranks.count);
    uint32_t *placed_below = memory_zeroed(tree->nodes.count, sizeof *placed_below);
    vec_each (rank, &ranks) {
        struct union_node *node = &nodes[rank->node];
        uint32_t parent = nodes[node->parent].id;
        node->id = parent + placed_below[node->parent] + 1;
        placed_below[node->parent] += node->size;
        struct diff_row *row = &rows->items[node->id - 1];
        *row = diff_row_of(diff, node->identity);
        row->id = node->id;
        row->parent = parent;
        row->depth = parent ? rows->items[parent - 1].depth + 1 : 0;
        row->churn = node->churn;
        memcpy(row->within, node->within, sizeof row->within);
    }
    free(placed_below);
    vec_free(&ranks);
}

struct diff_rows diff_paths(struct diff *diff)
{
    struct diff_rows rows = {};
    struct union_tree tree = {};
    vec_push(&tree.nodes, {});
    add_side(&tree, diff, OLD);
    add_side(&tree, diff, NEW);
    table_free(&tree.node_by_step);
    sum_upwards(&tree);
    place_in_preorder(&tree, diff, &rows);
    for (enum side side = OLD; side < SIDES; side++) {
        const struct call_tree *calls = query_call_tree(diff->queries[side]);
        for (size_t n = 1; n < calls->nodes.count; n++)
            diff_row_add(&rows.items[tree.nodes.items[tree.node_of[side][n]].id - 1], side,
                         &calls->nodes.items[n].cost);
        free(tree.node_of[side]);
    }
    vec_each (row, &rows)
        diff_row_measure(row, diff->metric);
    vec_free(&tree.nodes);
    return rows;
}
