// The relocations that the loader applies to an x86-64 ELF file.
#pragma once

#include "binary/elf.h"

// Visits each word that the loader sets to an address in the file itself, by linked addresses.
typedef void elf_pointer_visitor(void *context, uint64_t place, uint64_t value);
void elf_visit_relocated_pointers(const struct elf *elf, elf_pointer_visitor *visit, void *context);

bool elf_has_text_relocations(const struct elf *elf);

struct elf_table {
    uint64_t address, size;
};

// Found by two tags of the dynamic section. Empty when it is absent.
struct elf_table elf_find_dynamic_table(const struct elf *elf, uint64_t address_tag,
                                        uint64_t size_tag);
