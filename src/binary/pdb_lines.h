// Lines and inlined calls from a PDB, one module at a time.
#pragma once

#include "binary/pdb_types.h"

struct pdb_lines {
    const struct pdb *pdb;
    struct pdb_modules modules;
    struct pdb_types types;
    struct span file_names;
    struct buffer file_names_copy;
};

// On failure, the modules that could be listed can still be read.
bool pdb_lines_init(struct pdb_lines *lines, const struct pdb *pdb, struct error *err);
void pdb_lines_deinit(struct pdb_lines *lines);

// Memory that one thread reuses from module to module.
struct pdb_scratch *pdb_scratch_new(void);
void pdb_scratch_free(struct pdb_scratch *scratch);

// `out` borrows from `scratch`. On failure, it holds what could be read.
bool pdb_read_module(const struct pdb_lines *lines, size_t index, struct pdb_scratch *scratch,
                     struct line_builder *out, struct error *err);
