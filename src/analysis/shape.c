#include "analysis/shape.h"

#include "analysis/engine.h"
#include "os/large_array.h"

// Nodes in the order of their making, in which a parent comes before its children. A node's first
// few children are in a list, which is likely to be in the cache, and only the others in the table.
enum { LISTED_CHILDREN = 8 };

struct draft_node {
    struct shape_node form;
    uint32_t first_child, next_sibling;
};

struct draft {
    struct draft_node *nodes;
    uint32_t count;
    struct table other_children;
};

static uint32_t *child_slot(struct draft *draft, struct shape_node wanted)
{
    uint32_t *link = &draft->nodes[wanted.parent].first_child;
    for (int i = 0; i < LISTED_CHILDREN; i++) {
        const struct shape_node *child = &draft->nodes[*link].form;
        if (!*link ||
            (child->function == wanted.function && child->fold_target == wanted.fold_target))
            return link;
        link = &draft->nodes[*link].next_sibling;
    }
    // A fold's target stands for its function too.
    uint32_t child = wanted.fold_target ? ~wanted.fold_target : wanted.function;
    return table_slot(&draft->other_children, table_pair(wanted.parent, child));
}

static uint32_t find_or_add(struct draft *draft, struct shape_node wanted)
{
    uint32_t *slot = child_slot(draft, wanted);
    if (!*slot) {
        *slot = draft->count++;
        draft->nodes[*slot].form = wanted;
    }
    draft->nodes[*slot].form.lower_bound |= wanted.lower_bound;
    return *slot;
}

// Time outside any function has a node, but the frames called from there are roots.
static uint32_t frame_of(const struct draft *draft, struct path_place place)
{
    if (place.function == FUNCTION_OUTSIDE)
        return 0;
    uint32_t target = draft->nodes[place.node].form.fold_target;
    return target ? target : place.node;
}

static struct path_place place_path(struct draft *draft, const struct analysis *analysis,
                                    const struct path_place *places,
                                    const struct profile_path *path)
{
    struct shape_node node = {.function = FUNCTION_OUTSIDE};
    if (path->kind == PROFILE_PATH_UNPLACED) {
        node.function = FUNCTION_UNPLACED;
    } else if (path->function) {
        node.function = analysis->function_of[path->function];
        node.parent = frame_of(draft, places[path->parent]);
        node.lower_bound = path->calls_are_lower_bound;
        // A fold whose target is above the selection stays as a leaf.
        if (node.parent && path->target && places[path->target].function == node.function)
            node.fold_target = frame_of(draft, places[path->target]);
    }
    return (struct path_place){find_or_add(draft, node), node.function};
}

// Gives each node's index in preorder, from the sizes of the subtrees: no stack is needed.
static uint32_t *preorder_of(const struct draft *draft)
{
    uint32_t *order = os_large_array(draft->count, sizeof *order);
    uint32_t *next_free = os_large_array(draft->count, sizeof *next_free);
    uint32_t *descendants = order; // Each is read just before its place is overwritten.
    for (uint32_t i = draft->count - 1; i > 0; i--)
        descendants[draft->nodes[i].form.parent] += descendants[i] + 1;
    order[0] = 0;
    next_free[0] = 1;
    for (uint32_t i = 1; i < draft->count; i++) {
        uint32_t index = next_free[draft->nodes[i].form.parent];
        next_free[draft->nodes[i].form.parent] += descendants[i] + 1;
        order[i] = index;
        next_free[i] = index + 1;
    }
    free(next_free);
    return order;
}

void shape_build(struct shape *shape, const struct analysis *analysis, const bool *selected)
{
    const struct profile *profile = analysis->profile;
    size_t path_count = profile->paths.count, selected_count = 0;
    for (size_t path = 0; path < path_count; path++)
        selected_count += !selected || selected[path];
    struct draft draft = {os_large_array(selected_count + 1, sizeof *draft.nodes), .count = 1};
    struct path_place *places = os_large_array(path_count, sizeof *places);
    for (size_t path = 0; path < path_count; path++)
        if (!selected || selected[path])
            places[path] = place_path(&draft, analysis, places, &profile->paths.items[path]);
    table_free(&draft.other_children);

    uint32_t *order = preorder_of(&draft);
    *shape = (struct shape){os_large_array(draft.count, sizeof *shape->nodes), draft.count, places};
    for (uint32_t i = 1; i < draft.count; i++) {
        struct shape_node node = draft.nodes[i].form;
        node.parent = order[node.parent];
        node.fold_target = order[node.fold_target];
        shape->nodes[order[i]] = node;
    }
    for (size_t path = 0; path < path_count; path++)
        places[path].node = order[places[path].node];
    free(order);
    free(draft.nodes);
}

void shape_free(struct shape *shape)
{
    free(shape->nodes);
    free(shape->places);
    *shape = (struct shape){};
}
