// The detailed map that Delphi's linker writes beside a program: a list of segments, then of the
// stretch that each unit has in them, then public names, and then line numbers.
#pragma once

#include "binary/line_builder.h"
#include "binary/pe.h"

struct delphi_segment {
    uint64_t number, start, size;
    bool is_code, is_per_thread;
    uint64_t address; // Of its offset 0, as linked. 0 until the map is placed, and if it has none.
};

struct delphi_map {
    struct span text;
    VEC(struct delphi_segment) segments;
    size_t body_offset;       // Where the list of segments ends.
    bool has_names, is_whole; // It is a detailed map; it has its last line.
    const struct pe *program; // Set by delphi_map_place.
};

bool delphi_map_has_magic(struct span bytes);

// Borrows `bytes`, and reads little of them.
void delphi_map_init(struct delphi_map *map, struct span bytes);
void delphi_map_deinit(struct delphi_map *map);

// Ties the map to its program, which it borrows; without that it has no addresses. A map has no id,
// so this fails unless the size of the code and the entry point are the program's.
bool delphi_map_place(struct delphi_map *map, const struct pe *program);

// Names start with their unit's, as recent versions write them.
struct name_table delphi_map_read_names(const struct delphi_map *map, enum name_kind kind,
                                        struct name_builder *builder);

// The rest is shared by the readers of names and lines.

// Takes SEGMENT:OFFSET from the start of `words`. Gives its segment; null when it is in none.
const struct delphi_segment *delphi_map_take_place(const struct delphi_map *map, struct span *words,
                                                   uint64_t *address);

// A unit's stretch of a segment.
struct delphi_stretch {
    uint64_t start, end;
    struct span unit;
};

struct delphi_stretches {
    struct delphi_stretch *items; // In rising order.
    size_t count, capacity;
};

// Leaves `rest` at the line that follows them.
void delphi_map_read_stretches(const struct delphi_map *map, struct delphi_stretches *stretches,
                               struct span *rest);
const struct delphi_stretch *delphi_stretch_at(const struct delphi_stretches *stretches,
                                               uint64_t address); // Or null.
