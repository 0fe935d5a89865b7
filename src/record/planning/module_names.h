// The names of a planned module's functions, exports and imports, in flat arrays.
#pragma once

#include "arch/planner.h"
#include "record/planning/code_symbols.h"

// Each name is an offset into the strings, which begin with an empty one.
struct module_export {
    uint32_t hash; // See export_hash.
    uint32_t name, function;
};

struct module_name_pair {
    uint32_t name, other;
};

struct module_names {
    VEC(uint32_t) functions;
    VEC(struct module_export) exports; // In rising order of hash.
    VEC(struct module_name_pair) imports, forwarders;
    struct buffer strings;
};

uint32_t export_hash(const char *name);

void module_names_init(struct module_names *names, const struct made_plan *made,
                       const struct code_symbols *symbols);
void module_names_deinit(struct module_names *names);
