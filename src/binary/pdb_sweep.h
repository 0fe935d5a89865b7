// A PDB gives each function and each inlined call a line table of its own, and no place of call.
// Sweeping over all of them at once finds, at each address, the chain of calls and their places.
#pragma once

#include "binary/line_builder.h"

// Level 0 holds a module's line tables, level 1 its functions, and each further one inlined calls.
enum { PDB_LEVEL_LINES, PDB_LEVEL_FUNCTION, PDB_LEVELS = 256 };

struct pdb_site {
    uint32_t level, parent, name;
    uint32_t scope;      // The latest that was made for it.
    uint32_t file, line; // The first place in a line table, or in the table of a function.
};

// From `address` on, the site is at this line; or, when `ends` is set, it has no code.
struct pdb_event {
    uint64_t address;
    uint32_t site, file, line, ends;
};

// Sites are numbered from 1. A zeroed sweep is empty.
struct pdb_sweep {
    VEC(struct pdb_site) sites;
    VEC(struct pdb_event) events;
};

// Adds the rows and scopes to `out`, and leaves the sweep empty.
void pdb_sweep_run(struct pdb_sweep *sweep, struct line_builder *out);
void pdb_sweep_free(struct pdb_sweep *sweep);
