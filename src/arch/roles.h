// Decides which instructions of a traced function need hooks, and whether it is safe to patch.
#pragma once

#include "arch/body.h"

void assign_roles(struct body *body);

// See HOOK_LEAF.
bool body_is_leaf(const struct body *body);

// Whether all that it does is jump to an import.
bool body_is_thunk(const struct body *body);

// The function that a node passes control to without a call, or NO_INDEX.
uint32_t body_successor(const struct body *body, const struct node *node, bool *at_entry);
