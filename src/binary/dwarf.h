// Lines and inlined calls from DWARF 2 to 5, one unit at a time.
#pragma once

#include "base/error.h"
#include "binary/line_builder.h"

enum dwarf_section {
    DWARF_INFO,
    DWARF_LINE,
    DWARF_STR,
    DWARF_RNGLISTS,
    DWARF_RANGES,
    DWARF_ABBREV,
    DWARF_STR_OFFSETS,
    DWARF_ADDR,
    DWARF_LINE_STR,
    DWARF_CU_INDEX,
    DWARF_SECTION_COUNT
};

// What a unit's header and first entry say.
struct dwarf_unit {
    const struct dwarf *dwarf;
    uint64_t offset, first_entry, end; // In DWARF_INFO.
    uint64_t abbrev_offset, line_offset;
    uint64_t base_address, str_offsets_base, addr_base, rnglists_base;
    uint64_t ranges_base;   // Before version 5, and only in a split unit.
    const char *folder;     // Where it was compiled; may be "".
    const char *split_name; // Not null: the entries are in this .dwo file, or in a package.
    uint64_t split_id, split_ranges_base;
    uint8_t version, address_size, offset_size;
    bool has_lines, is_c_or_cpp;
};

// The caller fills in the first group of fields, and zeroes the rest.
struct dwarf {
    struct span sections[DWARF_SECTION_COUNT]; // Borrowed, and not compressed.
    uint64_t code_start, code_end;             // Addresses outside are of discarded functions.
    const struct dwarf *supplement;            // Holds what dwz found in several files.

    VEC(struct dwarf_unit) units;
};

// Lists the units, and adds their code to `ranges` (which may be null), owned by index + 1. On
// failure, the units that could be read are still listed.
bool dwarf_init(struct dwarf *dwarf, struct line_ranges *ranges, struct error *err);
void dwarf_deinit(struct dwarf *dwarf);

// Memory that one thread reuses from unit to unit.
struct dwarf_scratch *dwarf_scratch_new(void);
void dwarf_scratch_free(struct dwarf_scratch *scratch);

// Whether the sections of a .dwo file or a package hold the other half of `skeleton`.
bool dwarf_has_split_unit(const struct dwarf *file, const struct dwarf_unit *skeleton);

// `split`, which needs only its sections, is null unless it has the unit's other half. On failure,
// `out` holds what could be read.
bool dwarf_read_unit(const struct dwarf_unit *unit, const struct dwarf *split,
                     struct dwarf_scratch *scratch, struct line_builder *out, struct error *err);
