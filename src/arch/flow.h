// Follows control through a function. It finds the instructions that can run, the height of the
// stack at each, stack switches, the numbers of system calls, and what indirect jumps go through.
#pragma once

#include "arch/values.h"

// Control that goes on at `node` if the call before it returns.
struct flow_return {
    struct machine machine;
    uint32_t node;
};

// Scratch memory. A zeroed one is ready for use.
struct flow {
    struct evaluator evaluator;
    VEC(struct machine) states;
    VEC(struct flow_return) returns;
    struct machine dispatch; // At the indirect jump that is the most likely to stay inside.
    int dispatch_rank;
    VEC(uint32_t) pending; // A heap of nodes. Taking the lowest first needs the fewest visits.
    int64_t work_left;
};

void flow_trace(struct flow *flow, struct body *body);
void flow_free(struct flow *flow);
