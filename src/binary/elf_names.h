#pragma once

#include "binary/elf.h"
#include "binary/name_table.h"

// From .symtab, or else from .dynsym. Borrows from `elf` and `builder`.
struct name_table elf_read_names(const struct elf *elf, enum name_kind kind,
                                 struct name_builder *builder);
