#include "arch/copying.h"

#include "arch/doors.h"

enum { MAX_COPIED_NODES = 96 };

struct region {
    uint32_t nodes[MAX_COPIED_NODES];
    size_t count;
};

static bool can_copy(const struct node *node)
{
    return node->is_moved || (node->is_reached && !(node->x.traits & X86_IS_IMMOVABLE) &&
                              !x86_is_call(&node->x) && node->x.flow != FLOW_SYSCALL);
}

// `is_pending` marks the members.
static void add_node(struct region *region, struct node *nodes, uint32_t index)
{
    if (region->count < MAX_COPIED_NODES && !nodes[index].is_pending && can_copy(&nodes[index])) {
        nodes[index].is_pending = true;
        region->nodes[region->count++] = index;
    }
}

static bool goes_on_in_trampoline(const struct node *node)
{
    return node_falls_to_next(node) && !node_returns_in_place(node);
}

static bool leads_to_copy(const struct node *nodes, const struct node *node)
{
    bool is_exit = node->role >= ROLE_RETURN && node->role <= ROLE_MAYBE_TAIL;
    return is_exit || (goes_on_in_trampoline(node) && node[1].is_copied) ||
           (node->destination != NO_INDEX && nodes[node->destination].is_copied);
}

static void copy_paths_to_exits(struct body *body)
{
    struct node *nodes = body->nodes.items;
    struct region region = {};
    add_node(&region, nodes, 0);
    for (size_t i = 0; i < region.count; i++) {
        const struct node *node = &nodes[region.nodes[i]];
        if (goes_on_in_trampoline(node))
            add_node(&region, nodes, region.nodes[i] + 1);
        if (node->destination != NO_INDEX)
            add_node(&region, nodes, node->destination);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = region.count; i-- > 0;) {
            struct node *node = &nodes[region.nodes[i]];
            if (!node->is_copied && leads_to_copy(nodes, node))
                node->is_copied = changed = true;
        }
    }
}

void choose_copies(const struct layout *layout)
{
    if (layout->mode == PATCH_FULL)
        copy_paths_to_exits(layout->body);
    vec_each (node, &layout->body->nodes)
        node->is_copied |= node->is_moved;
}
