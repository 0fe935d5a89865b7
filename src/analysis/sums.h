// Adds up the selected slices' costs for each node of a shape. This is where a report's time goes.
#pragma once

#include "analysis/engine.h"

struct node_sum {
    uint64_t calls, self_ns, wait_ns;
    bool estimated;
    bool is_live; // Left for the caller.
};

// Gives a sum for each of the shape's nodes, which the caller frees. Node 0 gets the paths that are
// not selected. Also sets the query's `extras` and `threads_ns`.
struct node_sum *sum_costs(struct query *query, const struct shape *shape);
