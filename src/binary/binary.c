#include "binary/binary.h"

#include "binary/debug_section.h"

static void add_code(struct binary *binary, uint64_t address, uint64_t size)
{
    binary->code_start = binary->code_end ? min_u64(binary->code_start, address) : address;
    binary->code_end = max_u64(binary->code_end, address + size);
}

static bool init_elf(struct binary *binary, struct error *err)
{
    struct elf *elf = &binary->elf;
    binary->format = BINARY_ELF;
    if (!elf_init(elf, binary->bytes, err))
        return false;
    struct debug_supplement supplement = debug_supplement_of(binary);
    binary->id = supplement.is_this_file ? supplement.id : elf_build_id(elf);
    binary->has_names = elf_symtab(elf).count > 1; // The first symbol is always a blank.
    binary->cut_short = elf->cut_short;
    for (size_t i = 0; i < elf->section_count; i++)
        if (elf->sections[i].flags & ELF_SECTION_EXECUTE)
            add_code(binary, elf->sections[i].address, elf->sections[i].size);
    // An object file's DWARF means nothing before its relocations are applied.
    binary->has_lines = (elf->type != ELF_TYPE_RELOCATABLE || !binary->code_end) &&
                        (debug_section_find(binary, DWARF_INFO, false).size ||
                         debug_section_find(binary, DWARF_STR, false).size);
    return true;
}

static bool init_pe(struct binary *binary, struct error *err)
{
    struct pe *pe = &binary->pe;
    binary->format = BINARY_PE;
    if (!pe_init(pe, binary->bytes, err))
        return false;
    binary->id = pe->id;
    binary->has_names = pe->symbols.size;
    binary->has_lines = debug_section_find(binary, DWARF_INFO, false).size;
    binary->cut_short = pe->cut_short;
    for (size_t i = 0; i < pe->section_count; i++)
        if (pe->sections[i].is_code)
            add_code(binary, pe->image_base + pe->sections[i].rva, pe->sections[i].memory_size);
    return true;
}

static bool init_pdb(struct binary *binary, struct error *err)
{
    binary->format = BINARY_PDB;
    binary->id = (struct span){binary->pdb.id, sizeof binary->pdb.id};
    binary->has_names = binary->has_lines = true;
    return pdb_init(&binary->pdb, binary->bytes, err);
}

static bool init_map(struct binary *binary)
{
    binary->format = BINARY_MAP;
    delphi_map_init(&binary->map, binary->bytes);
    binary->has_names = binary->has_lines = binary->map.has_names;
    binary->cut_short = binary->map.has_names && !binary->map.is_whole;
    return true;
}

bool binary_init(struct binary *binary, struct span bytes, struct error *err)
{
    *binary = (struct binary){.bytes = bytes};
    if (elf_has_magic(bytes))
        return init_elf(binary, err);
    if (pe_has_magic(bytes))
        return init_pe(binary, err);
    if (msf_has_magic(bytes))
        return init_pdb(binary, err);
    if (delphi_map_has_magic(bytes))
        return init_map(binary);
    return error_set(err, bytes.size ? "not an ELF, PE or PDB file" : "the file is empty");
}

void binary_deinit(struct binary *binary)
{
    elf_deinit(&binary->elf);
    pe_deinit(&binary->pe);
    pdb_deinit(&binary->pdb);
    delphi_map_deinit(&binary->map);
}

struct span binary_section_view(const struct binary *binary, const char *name)
{
    if (binary->format == BINARY_PE)
        return pe_section_view(&binary->pe, name);
    return elf_section_view(&binary->elf, elf_find_section(&binary->elf, name));
}
