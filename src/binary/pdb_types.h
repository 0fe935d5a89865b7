// The names of inlined functions, which are spread over the id (IPI) and type (TPI) streams.
#pragma once

#include "binary/pdb.h"

struct pdb_type_stream {
    struct msf_stream stream;
    uint32_t first_index;
    VEC(uint32_t) offsets;
};

struct pdb_types {
    struct pdb_type_stream ids, types;
};

void pdb_types_init(struct pdb_types *types, const struct pdb *pdb);
void pdb_types_deinit(struct pdb_types *types);

// With its class or namespace. Empty when there is no such function.
struct span pdb_function_name(struct arena *owner, const struct pdb *pdb,
                              const struct pdb_types *types, uint32_t id);
