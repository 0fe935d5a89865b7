// From an ELF file to its stored plan.
#pragma once

#include "base/buffer.h"
#include "record/planning/elf_image.h"

// Fails for anything but an x86-64 program or library, saying what it is.
bool elf_check_plannable(const struct elf *elf, struct error *err);

// `table` is the fullest symbol table that there is; it may be empty.
void elf_plan(struct buffer *stored, struct code_image *image, const struct elf *elf,
              const struct elf_symbols *table);

// All that the stored plan depends on.
void elf_plan_key(struct buffer *key, const struct code_image *image, const struct elf *elf,
                  const struct elf_symbols *table);
