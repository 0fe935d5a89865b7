// The rules that a layout must keep, in terms of a body's nodes.
#pragma once

#include "arch/layout.h"

// Whether the node is a door, or would be if it moved.
bool node_needs_door(const struct body *body, uint32_t index);

// Whether moving other nodes can spare it the door.
bool node_door_is_avoidable(const struct body *body, uint32_t index);

// The bytes from a door on that may be overwritten, counted up to JUMP_BYTES. `blocker` is the
// node that ends them, or NO_INDEX.
uint32_t door_room(const struct body *body, uint32_t index, uint32_t *blocker);

// Fills in the layout's doors and spare bytes, or lists the doors that have no room in `stuck`.
void place_doors(struct layout *layout);

static inline bool node_is_door(const struct body *body, uint32_t index)
{
    return body->nodes.items[index].is_moved && node_needs_door(body, index);
}

// Calls and system calls come back to the original code.
static inline bool node_returns_in_place(const struct node *node)
{
    return x86_is_call(&node->x) || node->stays;
}

// An unwinder that reads code takes a jump out of the function for the end of an epilogue, unless a
// no-op comes first.
static inline uint32_t door_offset(const struct node *node)
{
    return node->is_read_by_unwinder;
}

static inline bool slot_is_in_reach(uint32_t door, uint32_t slot)
{
    int64_t distance = (int64_t)slot - door - HOP_BYTES;
    return distance >= INT8_MIN && distance <= INT8_MAX;
}
