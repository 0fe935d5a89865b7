#include "analysis/shape.h"

#include "analysis/engine.h"
#include "os/large_array.h"

// Nodes in the order of their making, in which a parent comes before its children.
struct draft {
    struct shape_node *nodes;
    uint32_t count;
    uint32_t *slots; // A hash set of nodes. base/table.h would hold the keys again: 3x the memory.
    unsigned slot_bits;
};

static uint32_t find_or_add(struct draft *draft, struct shape_node wanted)
{
    uint64_t key = table_pair(wanted.parent, wanted.function) + wanted.fold_target;
    size_t mask = ((size_t)1 << draft->slot_bits) - 1;
    size_t slot = ((key ^ key >> 29) * 0x9e3779b97f4a7c15U) >> (64 - draft->slot_bits);
    for (; draft->slots[slot]; slot = (slot + 1) & mask) {
        struct shape_node *node = &draft->nodes[draft->slots[slot]];
        if (node->parent == wanted.parent && node->function == wanted.function &&
            node->fold_target == wanted.fold_target) {
            node->lower_bound |= wanted.lower_bound;
            return draft->slots[slot];
        }
    }
    draft->nodes[draft->count] = wanted;
    return draft->slots[slot] = draft->count++;
}

// Time outside any function has a node, but the frames called from there are roots.
static uint32_t frame_of(const struct draft *draft, struct path_place place)
{
    if (place.function == FUNCTION_OUTSIDE)
        return 0;
    uint32_t target = draft->nodes[place.node].fold_target;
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
        descendants[draft->nodes[i].parent] += descendants[i] + 1;
    order[0] = 0;
    next_free[0] = 1;
    for (uint32_t i = 1; i < draft->count; i++) {
        uint32_t index = next_free[draft->nodes[i].parent];
        next_free[draft->nodes[i].parent] += descendants[i] + 1;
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
    struct draft draft = {.count = 1, .slot_bits = 4};
    while ((size_t)1 << draft.slot_bits < 2 * selected_count)
        draft.slot_bits++;
    draft.nodes = os_large_array(selected_count + 1, sizeof *draft.nodes);
    draft.slots = os_large_array((size_t)1 << draft.slot_bits, sizeof *draft.slots);
    struct path_place *places = os_large_array(path_count, sizeof *places);
    for (size_t path = 0; path < path_count; path++)
        if (!selected || selected[path])
            places[path] = place_path(&draft, analysis, places, &profile->paths.items[path]);
    free(draft.slots);

    uint32_t *order = preorder_of(&draft);
    *shape = (struct shape){os_large_array(draft.count, sizeof *shape->nodes), draft.count, places};
    for (uint32_t i = 1; i < draft.count; i++) {
        struct shape_node node = draft.nodes[i];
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
    *shape = (struct shape){0};
}
