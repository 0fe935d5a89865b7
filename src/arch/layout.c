#include "arch/doors.h"

enum { MAX_ROUNDS = 24, MAX_SOURCES = 16, SEARCH_NODES = 128 };

static bool can_move(const struct node *node)
{
    return node->is_reached && !(node->x.traits & X86_IS_IMMOVABLE) && !x86_is_call(&node->x) &&
           node->x.flow != FLOW_SYSCALL;
}

// Moves the short jumps to the node, so that they no longer need a door there.
static bool move_short_sources(struct body *body, uint32_t index, uint32_t limit)
{
    struct node *nodes = body->nodes.items;
    uint32_t count = 0;
    for (uint32_t i = nodes[index].first_source; i != NO_INDEX; i = nodes[i].next_source) {
        if (nodes[i].is_moved || node_can_be_redirected(&nodes[i]))
            continue;
        if (!can_move(&nodes[i]) || ++count > limit)
            return false;
    }
    for (uint32_t i = nodes[index].first_source; i != NO_INDEX; i = nodes[i].next_source)
        nodes[i].is_moved |= !node_can_be_redirected(&nodes[i]);
    return true;
}

// Leaves the node with no door, by moving what leads to it.
static bool remove_door(struct body *body, uint32_t index)
{
    struct node *before = &body->nodes.items[index] - (index != 0);
    bool is_fallen_into = node_falls_to_next(before) && !before->is_moved;
    if (!node_door_is_avoidable(body, index) || (is_fallen_into && !can_move(before)) ||
        !move_short_sources(body, index, MAX_SOURCES))
        return false;
    before->is_moved |= is_fallen_into;
    return true;
}

// The hook after a system call that stays is at the next node's door. Jumps there must miss it.
static void place_syscall(struct body *body, uint32_t index)
{
    struct node *node = &body->nodes.items[index];
    bool returns = !node->ends_part && node[1].is_reached;
    bool is_final = (int32_t)node->argument == body->convention->signal_return_syscall;
    bool can_stay = is_final || (returns && !node[1].is_pinned &&
                                 (node[1].x.flow == FLOW_TRAP || can_move(node + 1)) &&
                                 move_short_sources(body, index + 1, UINT32_MAX));
    node->is_moved = true;
    node->stays = can_stay && remove_door(body, index);
    if (node->stays && returns)
        node[1].is_moved = true;
}

// False when one cannot move.
static bool move_sites(struct layout *layout, bool keeps_syscalls)
{
    struct body *body = layout->body;
    for (uint32_t i = 0; i < body->nodes.count; i++) {
        struct node *node = &body->nodes.items[i];
        if (!layout_hooks(layout, node) || node_is_redirected_in_place(node))
            continue;
        if (node->x.traits & X86_IS_IMMOVABLE)
            return false;
        if (node->role == ROLE_SYSCALL && keeps_syscalls)
            place_syscall(body, i);
        node->is_moved = true;
    }
    if (layout->mode < PATCH_FULL)
        return true;
    // A loop back to the entry must miss the entry's hook.
    struct node *entry = body->nodes.items;
    entry->is_moved = true;
    bool can_be_displaced = !(entry->x.traits & X86_IS_IMMOVABLE) || entry->x.flow == FLOW_TRAP;
    return can_be_displaced && move_short_sources(body, 0, UINT32_MAX);
}

// Moves the node if it can join the run before it without a door of its own.
static bool absorb(struct body *body, uint32_t index)
{
    struct node *node = index == NO_INDEX ? nullptr : &body->nodes.items[index];
    if (!node || node->is_moved || !can_move(node) || node_needs_door(body, index))
        return false;
    node->is_moved = true;
    return true;
}

// Moves the node before the door, if that takes the door over.
static bool extend_back(struct body *body, uint32_t index)
{
    struct node *before = &body->nodes.items[index] - (index != 0);
    if (before->is_moved || !node_falls_to_next(before) || !can_move(before))
        return false;
    before->is_moved = true;
    before->is_moved = !node_needs_door(body, index);
    return before->is_moved;
}

static void grow_window(struct body *body, uint32_t index)
{
    uint32_t blocker;
    while (node_is_door(body, index) && door_room(body, index, &blocker) < JUMP_BYTES) {
        if (extend_back(body, index))
            index--;
        else if (!absorb(body, blocker))
            return;
    }
}

// Whether moving the nodes from `first` on, which it does if so, frees a slot in reach of `door`.
static bool try_freeing_slot(struct body *body, uint32_t first, uint32_t door, bool may_add_door,
                             bool may_move_call)
{
    struct node *nodes = body->nodes.items;
    if (nodes[first].is_moved || !nodes[first].is_reached)
        return false;
    bool is_door = node_needs_door(body, first);
    uint32_t slot =
                 nodes[first].x.address + (is_door ? door_offset(&nodes[first]) + JUMP_BYTES : 0),
             last = first;
    if ((is_door && !may_add_door) || !slot_is_in_reach(door, slot))
        return false;
    for (;; last++) {
        bool is_movable = can_move(&nodes[last]) || (may_move_call && x86_is_call(&nodes[last].x) &&
                                                     !(nodes[last].x.traits & X86_IS_IMMOVABLE));
        if (nodes[last].is_moved || !nodes[last].is_reached || !is_movable ||
            (last > first && node_needs_door(body, last)))
            break;
        nodes[last].is_moved = true;
        if (x86_end(&nodes[last].x) >= slot + JUMP_BYTES)
            return true;
        if (nodes[last].ends_part) {
            last++;
            break;
        }
    }
    while (last-- > first)
        nodes[last].is_moved = false;
    return false;
}

static bool free_slot_near(struct body *body, uint32_t index, bool may_add_door, bool may_move_call)
{
    uint32_t door = body->nodes.items[index].x.address + door_offset(&body->nodes.items[index]);
    for (uint32_t distance = 0; distance < SEARCH_NODES; distance++) {
        if (distance <= index &&
            try_freeing_slot(body, index - distance, door, may_add_door, may_move_call))
            return true;
        if (index + distance < body->nodes.count &&
            try_freeing_slot(body, index + distance, door, may_add_door, may_move_call))
            return true;
    }
    return false;
}

static bool displace_call(struct body *body, uint32_t blocker)
{
    struct node *node = blocker == NO_INDEX ? nullptr : &body->nodes.items[blocker];
    if (!node || node->is_moved || !node->is_reached || !x86_is_call(&node->x) ||
        node->x.traits & X86_IS_IMMOVABLE ||
        (node_needs_door(body, blocker) && !remove_door(body, blocker)))
        return false;
    node->is_moved = true;
    return true;
}

static bool open_blocker(struct body *body, uint32_t blocker)
{
    struct node *node = blocker == NO_INDEX ? nullptr : &body->nodes.items[blocker];
    return node && !node->stays && (node->is_moved || can_move(node)) &&
           node_needs_door(body, blocker) && remove_door(body, blocker);
}

// The remedies, from the cheapest at run time.
static bool relieve(struct body *body, uint32_t index)
{
    uint32_t blocker, room = door_room(body, index, &blocker);
    if (!node_is_door(body, index) || room >= JUMP_BYTES)
        return true;
    bool can_hop = room >= HOP_BYTES;
    return (can_hop && free_slot_near(body, index, false, false)) || remove_door(body, index) ||
           open_blocker(body, blocker) || (can_hop && free_slot_near(body, index, true, false)) ||
           displace_call(body, blocker) || (can_hop && free_slot_near(body, index, true, true));
}

static void clear_moves(struct body *body)
{
    vec_each (node, &body->nodes)
        node->is_moved = node->stays = false;
}

static bool try_layout(struct layout *layout, bool keeps_syscalls)
{
    struct body *body = layout->body;
    if (!move_sites(layout, keeps_syscalls))
        return false;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        for (uint32_t i = 0; i < body->nodes.count; i++)
            if (body->nodes.items[i].is_moved)
                grow_window(body, i);
        place_doors(layout);
        if (!layout->stuck.count)
            return true;
        bool has_changed = false;
        vec_each (door, &layout->stuck)
            has_changed |= relieve(body, *door);
        if (!has_changed)
            break;
    }
    return false;
}

static bool has_syscall(const struct body *body)
{
    vec_each (node, &body->nodes)
        if (node->role == ROLE_SYSCALL)
            return true;
    return false;
}

static bool try_mode(struct layout *layout)
{
    if (try_layout(layout, true))
        return true;
    clear_moves(layout->body);
    if (has_syscall(layout->body) && try_layout(layout, false))
        return true;
    clear_moves(layout->body);
    return false;
}

static unsigned slots_in_reach(const struct layout *layout, uint32_t address)
{
    unsigned count = 0;
    vec_each (spare, &layout->spares)
        if (slot_is_in_reach(address, spare->start))
            count += (spare->end - spare->start) / JUMP_BYTES;
    return count;
}

// Freeing a slot adds no door that lacks room, so the layout stays good.
static void leave_slots(struct layout *layout, unsigned wanted, uint32_t node, uint32_t address)
{
    struct body *body = layout->body;
    while (wanted && slots_in_reach(layout, address) < wanted &&
           (free_slot_near(body, node, false, false) || free_slot_near(body, node, true, false)))
        place_doors(layout);
}

static void lend_slots(struct layout *layout, struct wanted_slots wanted)
{
    enum { TYPICAL_DISTANCE = 32 };
    const struct body_part *part = layout->body->parts.items;
    leave_slots(layout, wanted.at_start, 0, part->start - TYPICAL_DISTANCE);
    leave_slots(layout, wanted.at_end, part->node_count - 1, part->end + TYPICAL_DISTANCE);
}

static void bequeath(struct layout *layout)
{
    const struct body_part *part = layout->body->parts.items;
    size_t inherited_count = layout->inherited.count;
    layout->inherited.count = 0;
    for (size_t i = 0; i < layout->spares.count; i++) {
        const struct spare_bytes *spare = &layout->spares.items[i];
        bool is_near_edge =
            spare->start - part->start < INT8_MAX ||
            (spare->start < part->end + UINT8_MAX && spare->end - INT8_MIN > part->end);
        if (spare->end - spare->start >= JUMP_BYTES && (i < inherited_count || is_near_edge))
            vec_push(&layout->inherited, *spare);
    }
}

void layout_forget_before(struct layout *layout, uint32_t address)
{
    size_t kept = 0;
    vec_each (spare, &layout->inherited)
        if (spare->end - INT8_MIN > address)
            layout->inherited.items[kept++] = *spare;
    layout->inherited.count = kept;
}

void layout_plan(struct layout *layout, struct body *body, struct wanted_slots wanted)
{
    layout->body = body;
    for (layout->mode = body->highest_mode; layout->mode > PATCH_UNCHANGED; layout->mode--) {
        if (try_mode(layout))
            break;
        if (body->highest_mode == PATCH_FULL)
            body->reason = REASON_NO_ROOM;
        body->highest_mode = layout->mode - 1;
    }
    if (layout->mode == PATCH_UNCHANGED) {
        layout->doors.count = 0;
        layout->lender = NO_INDEX;
        return;
    }
    if (layout->mode == PATCH_FULL)
        lend_slots(layout, wanted);
    bequeath(layout);
}

void layout_free(struct layout *layout)
{
    vec_free(&layout->doors);
    vec_free(&layout->spares);
    vec_free(&layout->inherited);
    vec_free(&layout->stuck);
}
