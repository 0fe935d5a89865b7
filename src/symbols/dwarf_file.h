// The DWARF sections of one file, unpacked.
#pragma once

#include "binary/dwarf.h"
#include "symbols/symbol_file.h"

// Zeroed, it is empty. Must not be moved.
struct dwarf_file {
    struct dwarf dwarf;
    struct span unpacked[DWARF_SECTION_COUNT];
};

// Borrows from `file`, and unpacks only what lines need.
// On failure, the damaged section is left empty.
bool dwarf_file_init(struct dwarf_file *out, const struct symbol_file *file, bool is_split,
                     struct error *err);
void dwarf_file_deinit(struct dwarf_file *file);
