// One unit's lines and inlined calls, packed so that they are searched where they lie: in memory,
// or mapped from the cache. Strings are offsets into a pool that all units share, where 0 means
// none.
#pragma once

#include "base/buffer.h"
#include "binary/line_builder.h"
#include "binary/source_frame.h"

// Reusable memory for line_table_pack. A zeroed one is empty.
struct line_packer {
    struct line_boundaries boundaries;
    struct buffer blocks, rows;
};

void line_packer_free(struct line_packer *packer);

// `string_offsets[n]` is where string n of the builder lies in the pool. Reorders the builder.
struct span line_table_pack(struct arena *owner, struct line_packer *packer,
                            struct line_builder *builder, const uint32_t *string_offsets);

struct line_table {
    struct span packed; // Aligned to 8 bytes.
    struct span pool;   // Ends with a zero.
};

// Innermost first. Gives how many frames it wrote: at least 1, in which all may be unknown.
size_t line_table_frames(struct line_table table, uint64_t address,
                         struct source_frame frames[SOURCE_MAX_FRAMES]);

// The function that holds the address, and where it begins.
struct source_frame line_table_definition(struct line_table table, uint64_t address);
