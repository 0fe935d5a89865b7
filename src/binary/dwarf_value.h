// What attribute values mean: strings, references and ranges of code.
#pragma once

#include "binary/dwarf_entry.h"

// Reads a unit's length field, and gives how wide its offsets are.
uint8_t dwarf_read_length(struct cursor *in, uint64_t *length);

// `inline_source` is what the value was read from. Empty when there is no such string.
struct span dwarf_string(const struct dwarf_unit *unit, struct dwarf_value value,
                         struct span inline_source);

// Gives the unit that holds the entry, and the entry's offset; null when there is none.
const struct dwarf_unit *dwarf_reference(const struct dwarf_unit *unit, struct dwarf_value value,
                                         uint64_t *offset);

uint64_t dwarf_address(const struct dwarf_unit *unit, struct dwarf_value value);

static inline bool dwarf_is_code(const struct dwarf *dwarf, uint64_t address)
{
    return address >= dwarf->code_start && address < dwarf->code_end;
}

// Adds the entry's ranges, but for those that the linker discarded. False when they are damaged.
bool dwarf_add_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
                      uint64_t owner, struct line_ranges *out);
