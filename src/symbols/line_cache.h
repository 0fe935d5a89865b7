// The packed units of one file, as far as they have been read, and their entry in the cache.
#pragma once

#include "binary/line_builder.h"
#include "symbols/cache.h"
#include "symbols/symbol_file.h"

struct line_units {
    const struct line_boundary *boundaries; // Owned by a unit's index + 1.
    size_t boundary_count;
    struct span *packed; // For each unit; with no data until it has been read.
    size_t count;
    struct span pool;
};

// `units` borrows from `entry`, and its array `packed` comes from `owner`.
bool line_cache_load(struct arena *owner, const struct symbol_file *file, struct cache_entry *entry,
                     struct line_units *units);
void line_cache_save(const struct symbol_file *file, const struct line_units *units);
