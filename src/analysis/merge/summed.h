// One input of a merge, with each snapshot's slices summed into one.
#pragma once

#include "profile/reader.h"

struct slices {
    struct profile_slice *items;
    size_t count, capacity;
};

// The slices are in the profile's own numbers, and their costs are in no order. Of the timeline
// they keep the tasks and frames, from which reports list the slowest.
struct summed {
    struct profile *profile; // Null when it could not be read, and `err` says why.
    struct slices snapshots;
    struct slices frames; // The slowest frames' own trees.
    struct error err;
};

void summed_read(struct summed *summed, const char *path);
void summed_free(struct summed *summed);
void slices_free(struct slices *slices);

static inline void summed_add_cost(struct profile_cost *to, const struct profile_cost *cost)
{
    to->calls += cost->calls;
    to->self_ns += cost->self_ns;
    to->wait_ns += cost->wait_ns;
    to->estimated |= cost->estimated;
    if (cost->max_ns)
        to->min_ns = to->max_ns ? min_u64(to->min_ns, cost->min_ns) : cost->min_ns;
    to->max_ns = max_u64(to->max_ns, cost->max_ns);
}
