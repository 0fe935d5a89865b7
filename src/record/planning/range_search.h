// Makes disjoint ranges from what symbols and unwind data say, which may overlap or disagree.
#pragma once

#include "arch/code_image.h"
#include "record/planning/code_symbols.h"

struct range_search {
    struct code_image *image;
    VEC(struct code_range) candidates; // Each starts in code. With no size, `end` is `start`.
};

// Adds the symbols, fills in the image's ranges, each with `flags` too, and frees the search.
void range_search_finish(struct range_search *search, const struct code_symbols *symbols,
                         uint32_t flags);
