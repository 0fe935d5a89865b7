// The insides of an analysis and of a query, for this layer alone.
#pragma once

#include "analysis/query.h"
#include "analysis/shape.h"

struct function_names {
    const char *full, *brief; // Null until asked for.
};

struct analysis {
    struct profile *profile;
    uint32_t *module_of;   // For each of the profile's modules, the first that is the same file.
    uint32_t *function_of; // For each of the profile's functions, ours.
    VEC(struct function) functions;
    struct shape whole_shape; // Empty until a query needs it.

    struct function_names *names;
    struct symbol_search *search;
    struct module_symbols **symbols; // For each module; null until a question needs it.
    bool has_sought_names;
    struct arena arena;
};

const struct shape *analysis_whole_shape(struct analysis *analysis);

// Gives each sentence that the search for symbols has to say so far.
void analysis_each_symbol_note(const struct analysis *analysis,
                               void (*visit)(void *context, const char *note), void *context);
void analysis_close_symbols(struct analysis *analysis);

// MODULE+0xADDRESS, or the demangled symbol when there is one.
const char *name_of_address(struct arena *owner, const struct profile_module *module,
                            uint64_t address, const char *symbol);

// A function's time and extremes that belong to no one node.
struct function_extra {
    uint64_t hidden_ns, hidden_wait_ns;
    uint64_t min_ns, max_ns;
};

struct query {
    struct analysis *analysis;
    const struct profile *profile;
    const struct selection *selection;
    struct query_extent extent;
    bool is_known_empty; // A note already says that the selection matches nothing.

    // What is selected. Each is null when everything is.
    bool *threads, *paths;
    bool *modules;   // By the first module of each file.
    bool *functions; // Those that --function names, as opposed to what they call.
    bool *fiber_entries;

    struct shape own_shape;  // In place of the whole one, when only some paths are selected.
    uint32_t *node_of_shape; // The call tree's node for each of the shape's; 0 when it has none.
    struct function_extra *extras; // For each function; comes with the call tree.
    uint64_t threads_ns;           // The selected threads' time, on any path.
    uint64_t estimated_ns;         // Of the call tree's running time.

    struct call_tree tree;
    struct function_costs function_costs;
    struct call_edges edges;
    struct thread_costs thread_costs;
    struct wait_costs wait_costs;
    bool has_functions, has_edges, has_threads, has_waits;

    struct notes notes;
    struct interner note_texts;
    struct arena arena;
};

// Adds a sentence, unless the query already has it.
void query_note(struct query *query, const char *format, ...) PRINTF_LIKE(2, 3);
void query_note_unreadable_slice(struct query *query);

// The steps of query_new. Each notes what matches nothing.
void select_slices(struct query *query);
void select_threads(struct query *query);
void select_paths(struct query *query);

const struct shape *query_shape(struct query *query);

// Whether views that list functions show this one, which --module decides.
bool query_lists_function(const struct query *query, uint32_t function);

// Appends the edges with an end in `focus`, which has a flag for each function or is null for all.
void collect_call_edges(const struct call_tree *tree, const bool *focus, struct call_edges *edges);

// Notes what is unnamed, estimated or unplaced in the call tree.
void note_tree_quality(struct query *query);

// For qsort: the larger comes first.
static inline int descending(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

// The first comparison that tells two items apart.
#define first_order(...)                                                                           \
    first_nonzero((const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

static inline int first_nonzero(const int *orders, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (orders[i])
            return orders[i];
    return 0;
}

// Adds a node to a sum over many, which come in preorder. `counted_until` starts at 0; it keeps a
// node inside another of the same sum, as in recursion, from adding its total again.
static inline void cost_add_node(struct cost *sum, uint32_t *counted_until,
                                 const struct call_tree *tree, uint32_t index)
{
    const struct call_node *node = &tree->nodes.items[index];
    sum->calls += node->cost.calls;
    sum->self_ns += node->cost.self_ns;
    sum->self_wait_ns += node->cost.self_wait_ns;
    if (index < *counted_until)
        return;
    *counted_until = node->end;
    sum->total_ns += node->cost.total_ns;
    sum->total_wait_ns += node->cost.total_wait_ns;
}
