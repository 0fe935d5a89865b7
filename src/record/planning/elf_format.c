#include "base/sort.h"
#include "binary/elf_relocations.h"
#include "record/planning/elf_addresses.h"
#include "record/planning/elf_ranges.h"
#include "record/planning/module_format.h"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void add_region(struct module_file *file, uint64_t address, uint64_t size,
                       enum code_region_kind kind)
{
    struct span bytes = elf_view_from_address(&file->binary.elf, address);
    module_file_add_region(file, address, span_slice(bytes, 0, min_u64(bytes.size, size)), kind);
}

static void add_code_sections(struct module_file *file, const struct elf *elf,
                              const struct elf_segment *segment)
{
    for (const struct elf_section *section = elf->sections;
         section < elf->sections + elf->section_count; section++) {
        if (!(section->flags & ELF_SECTION_ALLOC) || section->type == ELF_SECTION_NOBITS ||
            section->address - segment->address >= segment->file_size)
            continue;
        bool is_stubs = starts_with(section->name, ".plt") || starts_with(section->name, ".iplt");
        add_region(file, section->address, section->size,
                   !(section->flags & ELF_SECTION_EXECUTE) ? REGION_DATA
                   : is_stubs                              ? REGION_IMPORT_STUBS
                                                           : REGION_CODE);
    }
}

static void add_regions(struct module_file *file, const struct elf *elf)
{
    for (size_t i = 0; i < elf->segment_count; i++) {
        const struct elf_segment *segment = &elf->segments[i];
        bool is_code = segment->flags & ELF_SEGMENT_EXECUTE;
        if (segment->type == ELF_SEGMENT_LOAD && is_code)
            vec_push(&file->code_segments,
                     (struct planned_segment){segment->address, segment->file_size,
                                              segment->file_offset});
        if (segment->type == ELF_SEGMENT_LOAD && is_code && elf->section_count)
            add_code_sections(file, elf, segment);
        else if (segment->type == ELF_SEGMENT_LOAD)
            add_region(file, segment->address, segment->file_size,
                       is_code ? REGION_CODE : REGION_DATA);
    }
    module_file_settle_regions(file);
}

static bool find_bounds(struct module_file *file, const struct elf *elf, struct error *err)
{
    enum { MAX_SEGMENTS = 256 };
    uint64_t start = UINT64_MAX, end = 0;
    for (size_t i = 0; i < elf->segment_count; i++) {
        const struct elf_segment *segment = &elf->segments[i];
        if (segment->type != ELF_SEGMENT_LOAD)
            continue;
        if (segment->file_size && !elf_segment_view(elf, segment).size)
            return error_set(err, "it is cut short");
        start = min_u64(start, segment->address);
        // Only the file's bytes matter here, so a huge .bss does no harm.
        end = max_u64(end, segment->address + segment->file_size);
    }
    if (start >= end || elf->segment_count > MAX_SEGMENTS)
        return error_set(err, "its table of segments is empty or damaged");
    if (end - start > CODE_IMAGE_MAX_SIZE)
        return error_set(err, "it spans more than %d MB, too far for a jump to reach",
                         CODE_IMAGE_MAX_SIZE >> 20);
    for (size_t i = 0; i < elf->segment_count; i++)
        if (elf->segments[i].type == ELF_SEGMENT_LOAD)
            end = max_u64(end, elf->segments[i].address + elf->segments[i].memory_size);
    file->module.start_address = start;
    file->module.end_address = end;
    file->image = (struct code_image){
        .convention = &convention_linux_x64,
        .base = start,
        .size = (uint32_t)min_u64(end - start + 1, CODE_IMAGE_MAX_SIZE),
        .is_position_dependent = elf->type == ELF_TYPE_EXECUTABLE,
    };
    return true;
}

static const char *find_refusal(const struct elf *elf)
{
    static const char *const go_sections[] = {".go.buildinfo", ".note.go.buildid", ".gopclntab",
                                              ".go_export"};
    for (size_t i = 0; i < COUNT_OF(go_sections); i++)
        if (elf_find_section(elf, go_sections[i]))
            return GO_REFUSAL;
    if (elf_has_text_relocations(elf))
        return "the loader rewrites its code (it has text relocations); build it with -fPIC";
    return nullptr;
}

static void read_table(const struct code_image *image, const struct elf_symbols *table,
                       bool is_dynamic, struct code_symbols *symbols)
{
    for (size_t i = 1; i < table->count; i++) {
        struct elf_symbol symbol = elf_symbol_at(table, i);
        bool is_label = symbol.type == ELF_SYMBOL_NOTYPE;
        bool is_resolver = symbol.type == ELF_SYMBOL_IFUNC;
        if (!*symbol.name || symbol.section == ELF_INDEX_ABSOLUTE ||
            !(is_label || is_resolver || symbol.type == ELF_SYMBOL_FUNCTION))
            continue;
        uint32_t address = code_image_address(image, symbol.address);
        if (symbol.section == ELF_INDEX_UNDEFINED && is_dynamic)
            vec_push(&symbols->imported, (struct name_pair){symbol.name, ""});
        if (symbol.section == ELF_INDEX_UNDEFINED || !address ||
            !code_image_is_code(image, address))
            continue;
        vec_push(&symbols->defined, (struct code_symbol){
                                        .address = address,
                                        .size = (uint32_t)min_u64(symbol.size, image->size),
                                        .name = symbol.name,
                                        .kind = is_label      ? SYMBOL_LABEL
                                                : is_resolver ? SYMBOL_RESOLVER
                                                              : SYMBOL_FUNCTION,
                                        .is_exported = is_dynamic,
                                        .is_weak = symbol.binding == ELF_BINDING_WEAK,
                                        .is_local = symbol.binding == ELF_BINDING_LOCAL,
                                    });
    }
}

static const char *machine_name(uint16_t machine)
{
    static const struct {
        uint16_t number;
        const char *name;
    } machines[] = {{ELF_MACHINE_386, "32-bit x86"},
                    {ELF_MACHINE_X86_64, "the x32 ABI"},
                    {8, "MIPS"},
                    {21, "PowerPC"},
                    {40, "32-bit Arm"},
                    {183, "64-bit Arm (AArch64)"},
                    {243, "RISC-V"},
                    {258, "LoongArch"}};
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].number == machine)
            return machines[i].name;
    return "another architecture";
}

static bool check_kind(const struct elf *elf, struct error *err)
{
    if (elf->machine != ELF_MACHINE_X86_64 || elf->word_size != 8)
        return error_set(err, "it is built for %s, and weft records x86-64 programs",
                         machine_name(elf->machine));
    if (elf->type != ELF_TYPE_EXECUTABLE && elf->type != ELF_TYPE_SHARED)
        return error_set(err, "it is an object file or a core dump, not a program or a library");
    return true;
}

static bool open_elf(struct module_file *file, struct error *err)
{
    const struct elf *elf = &file->binary.elf;
    if (!check_kind(elf, err) || !find_bounds(file, elf, err))
        return false;
    add_regions(file, elf);
    file->module.interpreter = elf_interpreter(elf);
    file->module.entry_address = elf->entry_address;
    file->module.refusal = find_refusal(elf);
    const struct elf_section *no_profile = elf_find_section(elf, ".noprof");
    if (no_profile)
        file->no_profile = (struct planned_segment){no_profile->address, .size = no_profile->size};
    return true;
}

static void describe_elf(struct module_file *file, const struct symbol_file *names,
                         struct code_symbols *symbols)
{
    static const char *const profiling_hooks[] = {"mcount", "_mcount", "__fentry__"};
    const struct elf *elf = &file->binary.elf;
    struct code_image *image = &file->image;
    struct elf_symbols dynamic = elf_dynsym(elf), table = elf_symtab(&names->binary.elf);
    read_table(image, &dynamic, true, symbols);
    read_table(image, &table, false, symbols);
    vec_sort_by_leading_u32(&symbols->defined);
    vec_each (import, &symbols->imported)
        for (size_t i = 0; i < COUNT_OF(profiling_hooks); i++)
            image->calls_profiling_hooks |= strcmp(import->name, profiling_hooks[i]) == 0;
    elf_find_addresses(image, elf);
    elf_find_ranges(image, elf, symbols);
}

const struct module_format elf_format = {open_elf, describe_elf};
