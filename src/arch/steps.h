// Writes a function's layout down as the steps of its trampoline and the doors that lead there.
#pragma once

#include "arch/layout.h"

// The arrays of a plan while they grow.
struct plan_draft {
    VEC(struct plan_step) steps;
    VEC(struct plan_site) sites;
    VEC(struct plan_door) doors;
};

// Fills in the function's steps and sites, and the sizes that go with them.
void write_steps(const struct layout *layout, struct plan_draft *draft,
                 struct plan_function *function);
void plan_draft_free(struct plan_draft *draft);
