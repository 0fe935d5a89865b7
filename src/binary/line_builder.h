// Collects one unit's lines and inlined calls. DWARF and PDB are both brought to this form.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

// Strings and scopes are numbered from 1, and 0 means none.
struct line_row {
    uint64_t address;
    uint32_t file, line;
};

// Rows in rising order of address, which describe the code up to `end`.
struct line_sequence {
    uint64_t start, end;
    size_t first_row, row_count;
};

// An inlined call, with the place that it was called from. Or, with no parent, a function, with
// the place where it begins. A parent comes before its children.
struct line_scope {
    uint32_t parent, name, file, line;
};

// Where ranges overlap, the one that starts later holds; on a tie, the one added later.
struct line_range {
    uint64_t start, end;
    uint64_t owner; // A scope; or, among the ranges of a whole file, a unit.
};

struct line_ranges {
    struct line_range *items;
    size_t count, capacity;
};

// A zeroed builder is empty.
struct line_builder {
    VEC(struct line_row) rows;
    VEC(struct line_sequence) sequences;
    VEC(struct line_scope) scopes;
    struct line_ranges ranges;
    VEC(struct span) strings; // Borrowed from the file, or from `arena`.
    size_t open_sequence;     // Its first row.
    struct arena arena;
};

static inline uint32_t line_builder_add_string(struct line_builder *builder, struct span text)
{
    if (!text.size)
        return 0;
    vec_push(&builder->strings, text);
    return (uint32_t)builder->strings.count;
}

static inline uint32_t line_builder_add_scope(struct line_builder *builder, struct line_scope scope)
{
    vec_push(&builder->scopes, scope);
    return (uint32_t)builder->scopes.count;
}

// Each of these ends the sequence that holds the rows added since the last one.
void line_builder_end_sequence(struct line_builder *builder, uint64_t end);
void line_builder_drop_sequence(struct line_builder *builder);

void line_builder_clear(struct line_builder *builder); // Keeps its memory for the next unit.
void line_builder_free(struct line_builder *builder);

// From `address` to the next boundary, the code belongs to `owner`, or to nothing if that is 0.
struct line_boundary {
    uint64_t address, owner;
};

struct line_boundaries {
    struct line_boundary *items;
    size_t count, capacity;
};

// Replaces the contents of `out`, and reorders `ranges`.
void line_ranges_flatten(struct line_ranges *ranges, struct line_boundaries *out);
