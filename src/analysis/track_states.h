// Turns what is known about when a thread or fiber ran into shares of columns.
#pragma once

#include "analysis/tracks.h"

// A time in which a thread or fiber existed. A thread may be present for only part of it: it may
// end, or weft may hold it while patching.
struct presence {
    uint64_t start_ns, end_ns;
    uint64_t present_ns, wait_ns, contended_ns;
};

// A wait that was long enough for the recording to keep its place.
struct placed_wait {
    uint64_t start_ns, end_ns;
    bool contended;
};

struct track_states {
    VEC(struct presence) presences;
    VEC(struct placed_wait) waits;
    uint64_t last_seen_ns; // The end of its last span.
};

// Adds shares to the columns that the time from `start_ns` to `end_ns` touches.
void columns_add(struct track_column *columns, const struct tracks_request *request,
                 uint64_t start_ns, uint64_t end_ns, struct track_column shares);

// Placed waits are drawn where they were. The rest of a presence's waiting is spread over the rest
// of its time. Sorts both lists.
void track_states_draw(struct track_states *states, const struct tracks_request *request,
                       struct track_column *columns);

void track_states_free(struct track_states *states);
