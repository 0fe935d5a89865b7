// A diff as text.
#pragma once

#include "analysis/diff/gate.h"

struct diff_result {
    struct diff diff;
    const char *labels[SIDES]; // FILE or FILE:N, as typed.
    const struct diff_view *view;
    struct diff_rows rows;
    bool is_comparable;
    bool is_gated;
    struct gate_limits limits;
    struct diff_rows regressions;
};

// Shows the `limit` largest changes, or with 0 every row.
void diff_write_text(const struct diff_result *result, size_t limit, FILE *stream);
