// How a process is led to an adapter.
#include "binary/elf.h"
#include "record/host.h"

const char host_library_format[] = "lib%s.so";

uint64_t host_find_environment(struct span module)
{
    struct elf elf;
    struct error ignored;
    if (!elf_init(&elf, module, &ignored))
        return 0;
    struct elf_symbols symbols = elf_dynsym(&elf);
    uint64_t address = 0;
    for (size_t i = 1; i < symbols.count && !address; i++) {
        struct elf_symbol symbol = elf_symbol_at(&symbols, i);
        if (symbol.section != ELF_INDEX_UNDEFINED && strcmp(symbol.name, "__environ") == 0)
            address = symbol.address;
    }
    elf_deinit(&elf);
    return address;
}
