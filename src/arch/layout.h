// Chooses the instructions that move to the trampoline. A moved instruction that control can reach
// from code that has not moved is a door, and needs room for a jump: five bytes, or two and a slot
// of five in reach. The rest of the moved bytes, and padding, are spare.
#pragma once

#include "arch/body.h"

enum { JUMP_BYTES = 5, HOP_BYTES = 2 };

struct spare_bytes {
    uint32_t start, end;
    uint32_t owner; // The function that must be patched for them to be free; NO_INDEX for padding.
};

typedef VEC(struct spare_bytes) spare_list;

struct door {
    uint32_t node;
    uint32_t slot; // Zero when the jump fits in place.
};

// A zeroed one is ready for use.
struct layout {
    struct body *body;
    enum patch_mode mode;
    VEC(struct door) doors;
    uint32_t lender;
    spare_list spares;    // What this layout leaves over.
    spare_list inherited; // What earlier layouts left over.
    VEC(uint32_t) stuck;
};

// Spare slots that other functions need, near the two ends of the entry's part.
struct wanted_slots {
    unsigned at_start, at_end;
};

// Finds room for the hooks of the highest mode that has room, and lowers the body to that.
void layout_plan(struct layout *layout, struct body *body, struct wanted_slots wanted);

// No function that is still to be planned starts before the address.
void layout_forget_before(struct layout *layout, uint32_t address);

// Whether the jump can be sent into the trampoline by changing its distance.
static inline bool node_can_be_redirected(const struct node *node)
{
    return x86_has_long_distance(&node->x) &&
           !(node->is_read_by_unwinder && node->x.flow == FLOW_JUMP);
}

// Whether the node's role gets a hook in this layout.
static inline bool layout_hooks(const struct layout *layout, const struct node *node)
{
    return node->role >= (layout->mode >= PATCH_BORROWED ? ROLE_RETURN : ROLE_SWITCH);
}

// A jump with a long distance is sent to its hook from where it is.
static inline bool node_is_redirected_in_place(const struct node *node)
{
    return (node->role == ROLE_TAIL || node->role == ROLE_TAIL_OTHER) &&
           x86_has_long_distance(&node->x);
}

void layout_free(struct layout *layout);
