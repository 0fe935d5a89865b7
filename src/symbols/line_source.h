// A file's debug information, opened so that several threads can read its units at once.
#pragma once

#include "binary/line_builder.h"
#include "symbols/query.h"

struct line_source {
    size_t unit_count;
    struct line_boundaries boundaries; // Owned by a unit's index + 1.
    bool is_incomplete;                // Something was damaged or missing, and a note says so.

    // Calls with the same `worker` must not overlap. On failure, `out` holds what could be read,
    // and `err` a note for the user.
    bool (*read_unit)(struct line_source *source, size_t unit, size_t worker,
                      struct line_builder *out, struct error *err);
    void (*close)(struct line_source *source);
};

// All borrow their arguments. DWARF may be spread over further files, which `search` helps to
// find; it may be null.
struct line_source *line_source_of_dwarf(const struct symbol_file *file,
                                         struct symbol_search *search,
                                         const struct symbol_query *module);
struct line_source *line_source_of_pdb(const struct symbol_file *file, struct interner *notes);
struct line_source *line_source_of_map(const struct symbol_file *file);
