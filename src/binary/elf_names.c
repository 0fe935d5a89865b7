#include "binary/elf_names.h"

static bool is_of_kind(struct elf_symbol symbol, const struct elf_section *section,
                       enum name_kind kind)
{
    if (symbol.section == ELF_INDEX_UNDEFINED || symbol.section == ELF_INDEX_ABSOLUTE)
        return false;
    if (kind == NAME_VARIABLES)
        return symbol.type == ELF_SYMBOL_OBJECT && symbol.size;
    if (symbol.type == ELF_SYMBOL_FUNCTION || symbol.type == ELF_SYMBOL_IFUNC)
        return true;
    // Assembly often leaves its labels without a type.
    return (symbol.type == ELF_SYMBOL_NOTYPE || symbol.type == ELF_SYMBOL_OBJECT) && section &&
           section->flags & ELF_SECTION_EXECUTE;
}

struct name_table elf_read_names(const struct elf *elf, enum name_kind kind,
                                 struct name_builder *builder)
{
    struct elf_symbols symbols = elf_symtab(elf);
    bool complete = symbols.count;
    if (!complete)
        symbols = elf_dynsym(elf);
    vec_reserve(&builder->entries, symbols.count);
    for (size_t i = 0; i < symbols.count; i++) {
        struct elf_symbol symbol = elf_symbol_at(&symbols, i);
        const struct elf_section *section =
            symbol.section < elf->section_count ? &elf->sections[symbol.section] : nullptr;
        uint64_t name = (uintptr_t)symbol.name - (uintptr_t)symbols.names.data;
        if (!is_of_kind(symbol, section, kind) || !name || name >= symbols.names.size)
            continue;
        // Among exports, what follows a symbol without a size may be any unnamed function.
        uint64_t limit =
            complete && section ? section->address + section->size - symbol.address : 1;
        vec_push(&builder->entries, {symbol.address, name_size(symbol.size, limit), name});
    }
    return name_builder_finish(builder, symbols.names);
}
