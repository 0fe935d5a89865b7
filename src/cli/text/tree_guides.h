#pragma once

#include "base/arena.h"
#include "cli/text/screen.h"

// The lines that go before each row of a tree, from the rows' depths in preorder.
const char **tree_guides(const struct screen *screen, struct arena *owner, const uint32_t *depths,
                         size_t count);
