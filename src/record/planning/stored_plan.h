// A plan and its names in one run of bytes, as the cache keeps them.
#pragma once

#include "record/planning/module_names.h"

// Borrows from the bytes.
struct stored_plan {
    struct plan plan;
    PLAN_ARRAY(uint32_t) function_names;
    PLAN_ARRAY(struct module_export) exports;
    PLAN_ARRAY(struct module_name_pair) imports, forwarders;
    PLAN_ARRAY(char) strings;
    bool uses_gs;
};

void stored_plan_write(struct buffer *out, const struct made_plan *made,
                       const struct module_names *names);

// False when the arrays do not fit the bytes. The cache's checksum vouches for what is in them.
bool stored_plan_read(struct stored_plan *stored, struct span bytes,
                      const struct code_image *image);
