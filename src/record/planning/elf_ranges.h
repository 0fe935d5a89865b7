// The bounds of an ELF file's functions, from its symbols and its unwind data.
#pragma once

#include "arch/code_image.h"
#include "binary/elf.h"
#include "record/planning/code_symbols.h"

// Fills in the image's ranges, landing pads and labels.
void elf_find_ranges(struct code_image *image, const struct elf *elf,
                     const struct code_symbols *symbols);
