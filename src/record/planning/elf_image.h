// Describes an x86-64 ELF file to the planner.
#pragma once

#include "arch/code_image.h"
#include "binary/elf.h"
#include "record/planning/code_symbols.h"

// Fills in the bounds and the regions, which is all that a finished plan needs.
bool elf_image_init(struct code_image *image, const struct elf *elf, struct error *err);

// Why nothing of it may be patched, and what to do. NULL when it may.
const char *elf_image_refusal(const struct elf *elf);

// From the dynamic symbols and from `table`, which may belong to a separate debug file.
void elf_image_read_symbols(const struct code_image *image, const struct elf *elf,
                            const struct elf_symbols *table, struct code_symbols *symbols);

// Fills in what else planning needs.
void elf_image_describe(struct code_image *image, const struct elf *elf,
                        const struct code_symbols *symbols);
