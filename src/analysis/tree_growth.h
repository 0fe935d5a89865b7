// Grows the rows of a tree view from its roots, only as far as the options ask: a million-node tree
// then costs no more than the rows that are shown.
#pragma once

#include "analysis/view_parts.h"

struct branch {
    struct tree_row row;   // The view fills in function, flags and cost.
    uint64_t rank_ns;      // Siblings are ordered by this.
    double weight;         // Its share, from 0 to 1, which decides whether it is shown.
    uint32_t first, count; // For the view: what the branch stands for.
    uint32_t first_child, child_count;
    uint32_t mark; // For the options' `steer`. The trunk's is 0.
    bool is_kept;
};

struct branches {
    struct branch *items;
    size_t count, capacity;
};

// Appends the children of `parent` to `branches`, and gives the steps that this took.
typedef size_t branch_opener(void *context, struct branch parent, struct branches *branches);

// `trunk` is the parent of the roots.
void grow_tree(struct report *report, struct branch trunk, branch_opener *open, void *context);

// The larger of a time's share of the running time and its share with waits.
double weight_of(uint64_t ns, uint64_t wait_ns, const struct cost *whole);
