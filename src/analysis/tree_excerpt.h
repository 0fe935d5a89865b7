// The heaviest part of a call tree, small enough to draw whatever the size of the whole.
#pragma once

#include "analysis/metric.h"
#include "analysis/rows.h"

// The time in a node and below it that the metric counts.
static inline uint64_t metric_below_ns(enum metric metric, const struct cost *cost)
{
    return metric == METRIC_RUNNING ? cost_total_run_ns(cost)
           : metric == METRIC_WAIT  ? cost->total_wait_ns
                                    : cost->total_ns;
}

struct excerpt_request {
    bool bottom_up;
    enum metric metric;
    size_t limit;      // About this many nodes.
    struct stack path; // From a root to the node of interest; as much of it as exists is followed.
    // By function, or null. Top-down, the heaviest nodes of these functions are included however
    // light they are. Bottom-up, only these are roots.
    const bool *sought;
};

// Builds a tree view that holds the path, the children of its last node, and the heaviest nodes
// below those. Top-down, gives the time in and below the functions sought.
uint64_t tree_excerpt_build(struct report *report, struct query *query,
                            const struct excerpt_request *request);
