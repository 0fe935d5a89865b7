// Where an ELF file says that its debug information went.
#pragma once

#include "base/buffer.h"
#include "binary/elf.h"

struct elf_debug_link {
    const char *name; // NULL when there is no link.
    uint32_t crc;
};

struct elf_debug_link elf_debug_link(const struct elf *elf);
uint32_t elf_debug_link_crc(struct span file);

// Unpacks MiniDebugInfo: an ELF file with the function symbols that .dynsym lacks. Leaves `out`
// empty when there is none.
bool elf_unpack_mini_debug_info(const struct elf *elf, struct buffer *out, struct error *err);
