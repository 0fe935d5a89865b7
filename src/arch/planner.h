// Makes the plan for an image.
#pragma once

#include "arch/steps.h"

// An address that a function takes.
struct plan_reference {
    uint32_t function, address;
};

struct made_plan {
    struct plan plan; // Borrows from the rest.
    VEC(struct plan_function) functions;
    struct plan_draft draft;
    VEC(struct plan_link) links;
    VEC(struct plan_reference) references; // Those to other functions' entries, by function.
    bool uses_gs;
};

// The plan borrows the image.
void plan_make(struct made_plan *made, const struct code_image *image,
               const struct plan_workers *workers);
void made_plan_free(struct made_plan *made);
