#pragma once

#include "base/arena.h"
#include "cli/text/screen.h"

struct tree_guides {
    const char **rows;
    bool has_chains; // Some only children stand straight under their parents, with no branch.
};

// The lines that go before each row of a tree, from the rows' depths in preorder.
struct tree_guides tree_guides(const struct screen *screen, struct arena *owner,
                               const uint32_t *depths, size_t count);
