// The bounds of an ELF file's functions, from its symbols and its unwind data.
#pragma once

#include "record/planning/elf_image.h"

// Fills in the image's ranges and landing pads, and adds labels to its pointers.
void elf_find_ranges(struct code_image *image, const struct elf *elf,
                     const struct code_symbols *symbols);
