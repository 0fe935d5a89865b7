// The line numbers in a Delphi map, one unit at a time.
#pragma once

#include "base/table.h"
#include "binary/delphi_map.h"

// The rows of one source file in one segment of a unit.
struct delphi_block {
    uint64_t unit;
    struct span file, rows;
};

struct delphi_lines {
    const struct delphi_map *map;
    struct delphi_stretches stretches;
    struct interner units;
    VEC(struct delphi_block) blocks; // In order of unit.
    struct line_boundaries code;     // Owned by a unit's number.
    struct name_builder names;
    struct name_table functions;
};

// Borrows `map`, which must have been placed.
void delphi_lines_init(struct delphi_lines *lines, const struct delphi_map *map);
void delphi_lines_deinit(struct delphi_lines *lines);

// `index` is a unit's number - 1. False when some of its rows are damaged.
bool delphi_read_unit(const struct delphi_lines *lines, size_t index, struct line_builder *out);
