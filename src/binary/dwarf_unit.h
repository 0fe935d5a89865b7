// Unit headers (DWARF 5, section 7.5.1), and the halves of split units (sections 3.1.2 and 7.3.5).
#pragma once

#include "binary/dwarf_entry.h"

// The half of a unit that lies in a .dwo file, with the sections that it sees. Must not be moved.
struct dwarf_split {
    struct dwarf dwarf;
    struct dwarf_unit *unit; // One of `dwarf.units`.
};

// End with dwarf_deinit(&split->dwarf), even on failure.
bool dwarf_split_init(struct dwarf_split *split, const struct dwarf *file,
                      const struct dwarf_unit *skeleton);
