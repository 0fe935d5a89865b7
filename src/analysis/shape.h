// The form of a call tree, without figures: the profile's paths with their markers taken out, and
// merged wherever they are the same chain of functions.
#pragma once

#include "analysis/analysis.h"

struct shape_node {
    uint32_t function, parent;
    uint32_t fold_target; // Not 0: a leaf whose calls are counted in that node.
    bool lower_bound;
};

// Where a path's costs go. The function is here to spare the hot loop a second cache miss.
struct path_place {
    uint32_t node; // 0 when the path is not selected.
    uint32_t function;
};

struct shape {
    struct shape_node *nodes; // In preorder. Node 0 stands above the roots.
    size_t node_count;
    struct path_place *places; // For each path.
};

// `selected` has a flag for each path, or is null for all. A selected path whose parent is not
// selected becomes a root.
void shape_build(struct shape *shape, const struct analysis *analysis, const bool *selected);
void shape_free(struct shape *shape);
