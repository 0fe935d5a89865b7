#include "binary/binary.h"

bool binary_init(struct binary *binary, struct span bytes, struct error *err)
{
    *binary = (struct binary){.format = BINARY_ELF, .bytes = bytes};
    if (!elf_init(&binary->elf, bytes, err))
        return false;
    binary->id = elf_build_id(&binary->elf);
    binary->has_names = elf_symtab(&binary->elf).count;
    binary->has_lines = elf_find_section(&binary->elf, ".debug_info");
    binary->cut_short = binary->elf.cut_short;
    return true;
}

void binary_deinit(struct binary *binary)
{
    elf_deinit(&binary->elf);
}
