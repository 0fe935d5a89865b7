// What a recording says about one selection. Each result is worked out on first use, and belongs
// to the query.
#pragma once

#include "analysis/analysis.h"
#include "analysis/selection.h"

struct query;

// Both arguments must outlive the query. A selection that matches nothing gives empty results and
// a note that says why.
struct query *query_new(struct analysis *analysis, const struct selection *selection);
void query_free(struct query *query);

struct analysis *query_analysis(const struct query *query);
const struct selection *query_selection(const struct query *query);

struct query_extent {
    uint64_t start_ns, end_ns; // The edges of the selected slices.
    uint64_t captured_ns;      // Without the pauses between them.
    VEC(uint32_t) slices;      // Indexes into the profile's.
};

const struct query_extent *query_extent(const struct query *query);
bool query_has_thread(const struct query *query, uint32_t thread);
bool query_has_path(const struct query *query, uint32_t path);

struct notes {
    const char **items;
    size_t count, capacity;
};

// About the recording, the selection, and the results asked for so far.
const struct notes *query_notes(const struct query *query);

// Running time is a time minus its waits.
struct cost {
    uint64_t calls;
    uint64_t self_ns, self_wait_ns;
    uint64_t total_ns, total_wait_ns;
};

static inline uint64_t cost_self_run_ns(const struct cost *cost)
{
    return cost->self_ns - cost->self_wait_ns;
}

static inline uint64_t cost_total_run_ns(const struct cost *cost)
{
    return cost->total_ns - cost->total_wait_ns;
}

struct call_node {
    uint32_t function, parent;
    uint32_t end;     // Just past its last descendant, which is where its next sibling would be.
    bool estimated;   // Some of the self time was shared out by sampling.
    bool lower_bound; // More calls may have been made on this path.
    bool folded;      // Recursive calls from further down are counted here.
    struct cost cost;
    uint64_t folded_calls; // Those among its calls that its parent did not make.
};

// Calls that are counted in `target`, although `caller` made them.
struct call_fold {
    uint32_t caller, target; // Nodes.
    uint64_t calls;
};

// Nodes are in preorder, and siblings in no particular order. Node 0 is no frame: it stands above
// the roots, and its total is the selection's time. Node n's children are visited by
//     for (uint32_t child = n + 1; child < nodes[n].end; child = nodes[child].end)
struct call_tree {
    VEC(struct call_node) nodes;
    VEC(struct call_fold) folds;
    uint64_t calls;
};

// Threads, processes, tasks and fibers are merged. Holds only nodes with calls or time in or below.
const struct call_tree *query_call_tree(struct query *query);

// The node that holds the costs of one of the profile's paths; 0 when there is none.
uint32_t query_node_of_path(struct query *query, uint32_t path);

struct function_cost {
    uint32_t function;
    uint32_t heaviest_node; // Where in the call tree it has the most total time.
    bool estimated, total_estimated;
    struct cost cost;        // The total counts recursion once.
    uint64_t min_ns, max_ns; // Of one call; 0 when not known.
};

struct function_costs {
    struct function_cost *items;
    size_t count, capacity;
};

// The functions in the call tree, those with the most running time first.
const struct function_costs *query_functions(struct query *query);

struct call_edge {
    uint32_t caller, callee; // Functions. The caller of a root is FUNCTION_OUTSIDE.
    bool folded;             // Some calls were folded or unplaced, and their time is missing here.
    uint64_t calls;
    uint64_t total_ns, total_wait_ns; // The callee's, counted once when the edge recurs.
};

struct call_edges {
    struct call_edge *items;
    size_t count, capacity;
};

// Who called whom, with folded and unplaced calls given to their true callers.
const struct call_edges *query_call_edges(struct query *query);

struct thread_cost {
    uint32_t thread;
    uint64_t calls, run_ns, wait_ns, cpu_ns;
};

struct thread_costs {
    struct thread_cost *items;
    size_t count, capacity;
};

// The selected threads that were alive in the selection, in order of number.
const struct thread_costs *query_threads(struct query *query);

struct wait_cost {
    uint32_t object, waiter_path;
    uint32_t waker_path;
    bool has_waker, parked;
    uint64_t waits, wait_ns;
};

struct wait_costs {
    struct wait_cost *items;
    size_t count, capacity;
};

// One item for each object, waiter's stack and waker's stack, the longest first.
const struct wait_costs *query_waits(struct query *query);
