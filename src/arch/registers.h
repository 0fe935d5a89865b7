// Which registers a hook may clobber. The convention does not settle it: with -fipa-ra a caller
// keeps values in the scratch registers that its callee leaves alone, and assembly does as it
// likes. So a register is dead only if the function changes it anyway and nothing reads it.
#pragma once

#include "arch/body.h"

struct register_use {
    uint32_t reads;    // Before it sets them.
    uint32_t writes;   // Callees included.
    uint32_t expected; // Read by a caller after it returns.
    uint32_t own_writes;
    bool returns;
    bool is_irregular; // It follows no convention, and so its relatives may not either.
};

struct register_edge {
    uint32_t caller, callee;
    uint32_t defined;    // By the caller, at that point.
    uint32_t live_after; // In the caller, for a call.
    bool is_jump;
    bool keeps_frame; // A jump to the entry with something left on the stack.
};

struct register_edges {
    struct register_edge *items;
    size_t count, capacity;
};

// Sums up one function and appends its calls and jumps.
struct register_use registers_summarize(struct body *body, struct register_edges *edges);

// Spreads the summaries over the edges. Sets the functions' dead registers, and lowers the modes
// of those that pass values in flags.
void registers_settle(const struct code_image *image, struct register_use *uses,
                      const struct register_edges *edges, struct plan_function *functions,
                      size_t function_count);
