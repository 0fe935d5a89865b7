#include "arch/doors.h"

bool node_door_is_avoidable(const struct body *body, uint32_t index)
{
    const struct node *node = &body->nodes.items[index];
    return index && !node->is_pinned &&
           !(node_falls_to_next(node - 1) && node_returns_in_place(node - 1));
}

bool node_needs_door(const struct body *body, uint32_t index)
{
    const struct node *nodes = body->nodes.items;
    if (!node_door_is_avoidable(body, index) ||
        (node_falls_to_next(&nodes[index - 1]) && !nodes[index - 1].is_moved))
        return true;
    for (uint32_t i = nodes[index].first_source; i != NO_INDEX; i = nodes[i].next_source)
        if (!nodes[i].is_moved && !node_can_be_redirected(&nodes[i]))
            return true;
    return false;
}

static bool is_free(const struct body *body, uint32_t index)
{
    const struct node *node = &body->nodes.items[index];
    return node->is_spare || (node->is_moved && !node->stays && !node_needs_door(body, index));
}

uint32_t door_room(const struct body *body, uint32_t index, uint32_t *blocker)
{
    *blocker = NO_INDEX;
    if (body->nodes.items[index].stays)
        return 0;
    for (uint32_t room = -door_offset(&body->nodes.items[index]);;) {
        const struct node *node = &body->nodes.items[index++];
        room += node->x.length + node->spare_bytes;
        if (room >= JUMP_BYTES || node->ends_part)
            return room;
        if (!is_free(body, index)) {
            *blocker = index;
            return room;
        }
    }
}

static void add_spare(struct layout *layout, uint32_t start, uint32_t end, uint32_t owner)
{
    struct spare_bytes *last =
        layout->spares.count ? &layout->spares.items[layout->spares.count - 1] : nullptr;
    if (start >= end)
        return;
    if (last && last->end == start && (last->owner == owner || owner == NO_INDEX))
        last->end = end;
    else if (last && last->end == start && last->owner == NO_INDEX)
        *last = (struct spare_bytes){last->start, end, owner};
    else
        vec_push(&layout->spares, (struct spare_bytes){start, end, owner});
}

static void find_doors_and_spares(struct layout *layout)
{
    const struct body *body = layout->body;
    uint32_t jump_start = 0, jump_end = 0, blocker;
    for (uint32_t i = 0; i < body->nodes.count; i++) {
        const struct node *node = &body->nodes.items[i];
        if (node_is_door(body, i)) {
            uint32_t room = door_room(body, i, &blocker);
            vec_push(&layout->doors, (struct door){i, 0});
            jump_start = node->x.address;
            jump_end =
                jump_start + door_offset(node) + (room >= JUMP_BYTES ? JUMP_BYTES : HOP_BYTES);
        }
        uint32_t start = node->x.address, end = x86_end(&node->x);
        bool is_gone = node->is_moved && !node->stays;
        if (start >= jump_start && start < jump_end)
            start = jump_end;
        if (is_gone || node->is_spare)
            add_spare(layout, start, end, is_gone ? body->range->function : NO_INDEX);
        if (node->spare_bytes)
            add_spare(layout, (uint32_t)max_u64(start, end), end + node->spare_bytes, NO_INDEX);
    }
}

static bool take_slot(struct layout *layout, struct spare_bytes *spare, struct door *door)
{
    const struct node *node = &layout->body->nodes.items[door->node];
    uint32_t address = node->x.address + door_offset(node);
    bool is_lent = spare->owner != NO_INDEX && spare->owner != layout->body->range->function;
    if (spare->end - spare->start < JUMP_BYTES ||
        (is_lent && layout->lender != NO_INDEX && layout->lender != spare->owner))
        return false;
    uint32_t lowest = address + HOP_BYTES > -INT8_MIN ? address + HOP_BYTES + INT8_MIN : 0;
    uint32_t slot = (uint32_t)max_u64(spare->start, lowest);
    if (slot + JUMP_BYTES > spare->end || !slot_is_in_reach(address, slot))
        return false;
    door->slot = slot;
    spare->start = slot + JUMP_BYTES;
    if (is_lent)
        layout->lender = spare->owner;
    return true;
}

// Padding first, then the function's own bytes, and another function's only as a last resort.
static bool find_slot(struct layout *layout, struct door *door, size_t inherited_count)
{
    struct spare_bytes *spares = layout->spares.items;
    for (size_t i = 0; i < layout->spares.count; i++)
        if ((i >= inherited_count || spares[i].owner == NO_INDEX) &&
            take_slot(layout, &spares[i], door))
            return true;
    for (size_t i = 0; i < inherited_count; i++)
        if (take_slot(layout, &spares[i], door))
            return true;
    return false;
}

void place_doors(struct layout *layout)
{
    layout->doors.count = layout->stuck.count = layout->spares.count = 0;
    layout->lender = NO_INDEX;
    vec_each (spare, &layout->inherited)
        vec_push(&layout->spares, *spare);
    // Keeps the function's own spare bytes from being joined to the last of those.
    vec_push(&layout->spares, (struct spare_bytes){0, 0, NO_INDEX});
    size_t inherited_count = layout->spares.count;
    find_doors_and_spares(layout);
    vec_each (door, &layout->doors) {
        uint32_t blocker, room = door_room(layout->body, door->node, &blocker);
        if (room < JUMP_BYTES && (room < HOP_BYTES || !find_slot(layout, door, inherited_count)))
            vec_push(&layout->stuck, door->node);
    }
}
