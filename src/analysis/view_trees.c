// The top-down and bottom-up views.
#include "analysis/tree_growth.h"

static const struct column tree_columns[] = {
    COLUMN("id", NUMBER, tree_row, id),
    COLUMN("parent", OPTIONAL, tree_row, parent),
    FUNCTION_COLUMNS(tree_row),
    COST_COLUMNS(tree_row),
    COLUMN("estimated", FLAG, tree_row, estimated),
    COLUMN("lower_bound", FLAG, tree_row, lower_bound),
    COLUMN("folded", FLAG, tree_row, folded),
    COLUMN("function_id", NUMBER, tree_row, function),
    {},
};

// A branch's `first` is its node.
static size_t open_callees(void *context, struct branch parent, struct branches *branches)
{
    const struct call_node *nodes = context;
    for (uint32_t i = parent.first + 1; i < nodes[parent.first].end; i = nodes[i].end) {
        const struct call_node *node = &nodes[i];
        vec_push(branches, {.row = {.function = node->function,
                                    .estimated = node->estimated,
                                    .lower_bound = node->lower_bound,
                                    .folded = node->folded,
                                    .cost = node->cost},
                            .rank_ns = cost_total_run_ns(&node->cost),
                            .weight = weight_of(node->cost.total_ns, node->cost.total_wait_ns,
                                                &nodes[0].cost),
                            .first = i});
    }
    return 1;
}

static bool build_top_down(struct report *report, struct error *)
{
    const struct call_tree *tree = query_call_tree(report->query);
    grow_tree(report, (struct branch){}, open_callees, tree->nodes.items);
    report->rows_left_out = tree->nodes.count - 1 - report->rows.count;
    return true;
}

const struct view top_down_view = {
    .name = "top-down",
    .row_type = {sizeof(struct tree_row), tree_columns},
    .is_tree = true,
    .why_empty = NOTHING_RAN,
    .build = build_top_down,
};

// A node of the call tree, on its way up through its callers. A bottom-up branch is a run of these
// that have passed the same functions so far, and opening it splits that run by the next caller.
struct climber {
    uint32_t origin; // The node; or, past the nodes, a fold.
    uint32_t next;   // The node that it passes next; 0 once it has passed a root.
};

struct climb {
    const struct query *query;
    const struct call_tree *tree;
    bool is_limited;
    struct climber *climbers, *spare;
    uint32_t *branch_of;         // For each function, its branch among those being made; else 0.
    VEC(uint32_t) counted_until; // For each of those branches.
};

static const struct call_fold *fold_of(const struct climb *climb, struct climber climber)
{
    size_t nodes = climb->tree->nodes.count;
    return climber.origin < nodes ? nullptr : &climb->tree->folds.items[climber.origin - nodes];
}

static void add_climber(const struct climb *climb, struct tree_row *row, uint32_t *counted_until,
                        struct climber climber)
{
    const struct call_fold *fold = fold_of(climb, climber);
    if (fold) {
        row->cost.calls += fold->calls;
        row->folded = true;
        return;
    }
    const struct call_node *node = &climb->tree->nodes.items[climber.origin];
    cost_add_node(&row->cost, counted_until, climb->tree, climber.origin);
    row->cost.calls -= node->folded_calls;
    row->estimated |= node->estimated;
    row->lower_bound |= node->lower_bound;
}

// Makes a branch for each function that comes next, with its figures and its count of climbers.
static void tally_callers(struct climb *climb, struct branch parent, struct branches *branches)
{
    size_t first_branch = branches->count;
    climb->counted_until.count = 0;
    for (uint32_t i = parent.first; i < parent.first + parent.count; i++) {
        struct climber climber = climb->climbers[i];
        if (!climber.next)
            continue;
        uint32_t function = climb->tree->nodes.items[climber.next].function;
        if (!climb->branch_of[function]) {
            climb->branch_of[function] = (uint32_t)branches->count;
            vec_push(branches, {.row.function = function});
            vec_push(&climb->counted_until, 0);
        }
        uint32_t index = climb->branch_of[function];
        branches->items[index].count++;
        add_climber(climb, &branches->items[index].row,
                    &climb->counted_until.items[index - first_branch], climber);
    }
}

// Moves each climber into its branch's run and one frame up. They stay in preorder within a run.
static void split_climbers(struct climb *climb, struct branch parent, struct branches *branches,
                           bool are_roots)
{
    memcpy(climb->spare, climb->climbers + parent.first, parent.count * sizeof *climb->spare);
    for (uint32_t i = 0; i < parent.count; i++) {
        struct climber climber = climb->spare[i];
        if (!climber.next)
            continue;
        const struct call_node *node = &climb->tree->nodes.items[climber.next];
        const struct call_fold *fold = are_roots ? fold_of(climb, climber) : nullptr;
        climber.next = fold ? fold->caller : node->parent;
        struct branch *branch = &branches->items[climb->branch_of[node->function]];
        climb->climbers[branch->first + branch->count++] = climber;
    }
}

// A root has the figures of the flat view, which knows about hidden time and unplaced calls.
static void settle_root(const struct function_cost *function, struct branch *root)
{
    root->row.cost = function->cost;
    root->row.lower_bound = false;
}

// Under a limit on rows, a hot function's first few callers come before the next function, and its
// far callers after.
static double weigh_callers(const struct climb *climb, const struct branch *branch,
                            const struct branch *parent)
{
    const struct cost *cost = &branch->row.cost;
    double share = weight_of(cost->self_ns, cost->self_wait_ns, &climb->tree->nodes.items[0].cost);
    if (!climb->is_limited || (parent && !parent->row.depth))
        return share;
    if (!parent)
        return share / 3;
    return share < parent->weight * 0.7 ? share : parent->weight * 0.7;
}

static size_t open_callers(void *context, struct branch parent, struct branches *branches)
{
    struct climb *climb = context;
    size_t first_branch = branches->count;
    bool are_roots = first_branch == 1;
    tally_callers(climb, parent, branches);
    uint32_t first = parent.first;
    for (size_t i = first_branch; i < branches->count; i++) {
        branches->items[i].first = first;
        first += branches->items[i].count;
        branches->items[i].count = 0;
    }
    split_climbers(climb, parent, branches, are_roots);
    if (are_roots)
        vec_each (function, &climb->query->function_costs)
            if (climb->branch_of[function->function])
                settle_root(function, &branches->items[climb->branch_of[function->function]]);

    for (size_t i = first_branch; i < branches->count; i++) {
        struct branch *branch = &branches->items[i];
        climb->branch_of[branch->row.function] = 0;
        branch->rank_ns = cost_self_run_ns(&branch->row.cost);
        branch->weight = weigh_callers(climb, branch, are_roots ? nullptr : &parent);
    }
    return parent.count;
}

static bool build_bottom_up(struct report *report, struct error *)
{
    struct query *query = report->query;
    const struct call_tree *tree = query_call_tree(query);
    query_functions(query);
    size_t most = tree->nodes.count + tree->folds.count;
    struct climb climb = {
        .query = query,
        .tree = tree,
        .is_limited = report->options.limit && report->options.min_share == 0,
        .climbers = memory_zeroed(most, sizeof *climb.climbers),
        .spare = memory_zeroed(most, sizeof *climb.spare),
        .branch_of = memory_zeroed(query->analysis->functions.count, sizeof *climb.branch_of),
    };
    uint32_t count = 0;
    for (uint32_t origin = 1; origin < most; origin++) {
        const struct call_fold *fold = fold_of(&climb, (struct climber){origin, 0});
        uint32_t node = fold ? fold->target : origin;
        uint32_t function = tree->nodes.items[node].function;
        if (query_lists_function(query, function) &&
            (function != FUNCTION_UNPLACED || tree->nodes.items[node].cost.self_ns))
            climb.climbers[count++] = (struct climber){origin, node};
    }
    grow_tree(report, (struct branch){.count = count}, open_callers, &climb);
    free(climb.climbers);
    free(climb.spare);
    free(climb.branch_of);
    vec_free(&climb.counted_until);
    return true;
}

const struct view bottom_up_view = {
    .name = "bottom-up",
    .row_type = {sizeof(struct tree_row), tree_columns},
    .is_tree = true,
    .why_empty = NOTHING_RAN,
    .build = build_bottom_up,
};
