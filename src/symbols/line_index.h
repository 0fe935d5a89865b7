// The lines of one file. Units are read when an address first needs them, and kept in the cache, so
// that a later run need not even open the debug information.
#pragma once

#include "binary/line_table.h"
#include "symbols/query.h"

// Borrows its arguments. `search` may be null.
struct line_index *line_index_open(const struct symbol_file *file, struct symbol_search *search,
                                   const struct symbol_query *module);
void line_index_close(struct line_index *index); // Takes null too.

// Reads the units of these addresses, on all cores.
void line_index_prepare(struct line_index *index, const uint64_t *addresses, size_t count);

// The table that would hold the address; it may be empty. Changes nothing for a prepared address.
struct line_table line_index_table(struct line_index *index, uint64_t address);
