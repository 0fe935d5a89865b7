// Tells a change of stacks from the many other ways in which code sets the stack pointer.
#pragma once

#include "arch/values.h"

// The node loads the stack pointer with `value`. If that is a switch, it gets ROLE_SWITCH.
bool stack_switch_check(struct body *body, const struct machine *machine, uint32_t index,
                        struct value value);

// Whether it sets the stack pointer to something, as opposed to moving it.
bool loads_stack_pointer(const struct x86_instruction *x);
