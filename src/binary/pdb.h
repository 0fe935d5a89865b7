// A PDB's identity, sections and modules, from its info and DBI streams, as LLVM's "The PDB File
// Format" describes them. Addresses are relative to the image base.
#pragma once

#include "binary/line_builder.h"
#include "binary/msf.h"
#include "binary/pe.h"

enum { PDB_INFO_STREAM = 1, PDB_TYPE_STREAM = 2, PDB_DBI_STREAM = 3, PDB_ID_STREAM = 4 };

struct pdb {
    struct msf msf;
    uint8_t id[PE_ID_SIZE];
    uint16_t machine, publics_stream, records_stream;
    uint32_t module_list_size, contributions_size;
    VEC(struct pe_section) sections; // As the symbols count them, and without names.
    struct span omap;                // Not empty: the code was reordered after linking.
    struct buffer omap_copy;
};

// Borrows `bytes`, and reads little of them. The message does not name the file.
bool pdb_init(struct pdb *pdb, struct span bytes, struct error *err);
void pdb_deinit(struct pdb *pdb);

// Sections are numbered from 1. Null when there is none such.
static inline const struct pe_section *pdb_section(const struct pdb *pdb, uint16_t number)
{
    return number && number <= pdb->sections.count ? &pdb->sections.items[number - 1] : nullptr;
}

// 0 when there is no such section.
static inline uint64_t pdb_address(const struct pdb *pdb, uint16_t section_number, uint32_t offset)
{
    const struct pe_section *section = pdb_section(pdb, section_number);
    return section ? (uint64_t)section->rva + offset : 0;
}

// From an address in the image to the one that symbols use for it; 0 when it has none.
uint64_t pdb_symbol_address(const struct pdb *pdb, uint64_t image_address);

// Empty when there is none of that name.
struct msf_stream pdb_named_stream(const struct pdb *pdb, const char *name);

// What came from one object file. Its stream holds symbols, then old lines, then lines.
struct pdb_module {
    struct msf_stream stream;
    uint32_t symbols_size, old_lines_size, lines_size;
};

struct pdb_modules {
    VEC(struct pdb_module) list;
    struct line_boundaries code; // Owned by a module's index + 1.
};

// On failure, `modules` holds what could be read.
bool pdb_modules_init(struct pdb_modules *modules, const struct pdb *pdb, struct error *err);
void pdb_modules_deinit(struct pdb_modules *modules);
