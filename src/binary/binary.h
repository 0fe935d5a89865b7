// Any file that may hold symbols, whatever its format.
#pragma once

#include "binary/delphi_map.h"
#include "binary/elf.h"
#include "binary/pdb.h"

enum binary_format { BINARY_ELF, BINARY_PE, BINARY_PDB, BINARY_MAP };

// Must not be moved, since `id` may point into it.
struct binary {
    enum binary_format format;
    struct span bytes;
    struct span id;                // The build id, or the GUID and age. May be empty.
    uint64_t code_start, code_end; // Of all its code, as linked; only for ELF and PE.
    bool has_names;                // A full symbol table, as opposed to exports.
    bool has_lines;
    bool cut_short;
    struct elf elf; // Of these four, the other formats' are zeroed.
    struct pe pe;
    struct pdb pdb;
    struct delphi_map map;
};

// Borrows `bytes`, and reads only headers. The message does not name the file.
bool binary_init(struct binary *binary, struct span bytes, struct error *err);
void binary_deinit(struct binary *binary);

// As it lies in the file; empty when there is none.
struct span binary_section_view(const struct binary *binary, const char *name);
