// Line number programs (DWARF 5, section 6.2).
#pragma once

#include "binary/dwarf.h"

struct dwarf_source_file {
    struct span name;
    uint64_t folder;
    uint32_t string; // Its whole path in the builder, once something has used it.
};

// A unit's table of files. A zeroed one is empty, and it can be reused.
struct dwarf_files {
    const struct dwarf_unit *unit;
    VEC(struct span) folders;
    VEC(struct dwarf_source_file) files;
};

// Fills `files`, and adds the unit's rows to `out`. False when the program is damaged.
bool dwarf_read_lines(const struct dwarf_unit *unit, struct dwarf_files *files,
                      struct line_builder *out);

// The builder's string for a file's path; 0 when there is no such file.
uint32_t dwarf_file_string(struct dwarf_files *files, uint64_t number, struct line_builder *out);

void dwarf_files_free(struct dwarf_files *files);
