// Decides whether the new recording is worse than the old one, for a build server.
#pragma once

#include "analysis/diff/diff.h"

// Shares are in millionths of a percent, so that a change of exactly the limit passes.
struct gate_limits {
    uint64_t growth, min_share;
};

#define GATE_PERCENT UINT64_C(1000000)

// Adds a note for each reason why the figures cannot be set side by side, and gives whether there
// was none.
bool diff_check_comparable(struct diff *diff);

// The whole and the functions that grew by more than the limit. The caller frees the array.
struct diff_rows diff_regressions(struct diff *diff, struct gate_limits limits);
