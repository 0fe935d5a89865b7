// Finds the functions that neither symbols nor unwind data describe.
#pragma once

#include "arch/survey.h"

struct discovered_ranges {
    struct code_range *items;
    size_t count, capacity;
};

// Follows control from the surveyed ranges into the gaps between them. Where code in a gap stays
// unexplained, whatever it may jump to becomes a side entry.
struct discovered_ranges discover_ranges(struct survey *survey);

// The first address from `at` on that is not padding, or `limit`.
uint32_t discovery_skip_padding(const struct code_image *image, struct x86_decoder *decoder,
                                uint32_t at, uint32_t limit);
