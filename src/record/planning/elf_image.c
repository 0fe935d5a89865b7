#include "record/planning/elf_image.h"

#include "base/sort.h"
#include "binary/elf_relocations.h"
#include "record/planning/elf_addresses.h"
#include "record/planning/elf_ranges.h"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void add_region(struct code_image *image, const struct elf *elf, uint64_t address,
                       uint64_t size, enum code_region_kind kind)
{
    struct span bytes = elf_view_from_address(elf, address);
    uint64_t offset = address - image->base;
    if (offset >= image->size)
        return;
    bytes.size = min_u64(min_u64(bytes.size, size), image->size - offset);
    if (bytes.size)
        vec_push(&image->regions, (struct code_region){(uint32_t)offset, kind, bytes});
}

static void add_code_sections(struct code_image *image, const struct elf *elf,
                              const struct elf_segment *segment)
{
    for (const struct elf_section *section = elf->sections;
         section < elf->sections + elf->section_count; section++) {
        if (!(section->flags & ELF_SECTION_ALLOC) || section->type == ELF_SECTION_NOBITS ||
            section->address - segment->address >= segment->file_size)
            continue;
        bool is_stubs = starts_with(section->name, ".plt") || starts_with(section->name, ".iplt");
        add_region(image, elf, section->address, section->size,
                   !(section->flags & ELF_SECTION_EXECUTE) ? REGION_DATA
                   : is_stubs                              ? REGION_IMPORT_STUBS
                                                           : REGION_CODE);
    }
}

static void add_regions(struct code_image *image, const struct elf *elf)
{
    for (size_t i = 0; i < elf->segment_count; i++) {
        const struct elf_segment *segment = &elf->segments[i];
        bool is_code = segment->flags & ELF_SEGMENT_EXECUTE;
        if (segment->type == ELF_SEGMENT_LOAD && is_code && elf->section_count)
            add_code_sections(image, elf, segment);
        else if (segment->type == ELF_SEGMENT_LOAD)
            add_region(image, elf, segment->address, segment->file_size,
                       is_code ? REGION_CODE : REGION_DATA);
    }
    vec_sort_by_leading_u32(&image->regions);
    size_t kept = 0;
    uint64_t end = 0;
    vec_each (region, &image->regions) {
        if (region->address >= end) {
            end = region->address + region->bytes.size;
            image->regions.items[kept++] = *region;
        }
    }
    image->regions.count = kept;
}

bool elf_image_init(struct code_image *image, const struct elf *elf, struct error *err)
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
    *image = (struct code_image){
        .convention = &convention_linux_x64,
        .base = start,
        .size = (uint32_t)min_u64(end - start + 1, CODE_IMAGE_MAX_SIZE),
        .is_position_dependent = elf->type == ELF_TYPE_EXECUTABLE,
    };
    add_regions(image, elf);
    return true;
}

const char *elf_image_refusal(const struct elf *elf)
{
    static const char *const go_sections[] = {".go.buildinfo", ".note.go.buildid", ".gopclntab",
                                              ".go_export"};
    for (size_t i = 0; i < COUNT_OF(go_sections); i++)
        if (elf_find_section(elf, go_sections[i]))
            return "it is written in Go, whose runtime moves stacks and inspects return "
                   "addresses; use Go's own profiler, pprof";
    if (elf_has_text_relocations(elf))
        return "the loader rewrites its code (it has text relocations); build it with -fPIC";
    return NULL;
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
            vec_push(&symbols->imported, symbol.name);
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

void elf_image_read_symbols(const struct code_image *image, const struct elf *elf,
                            const struct elf_symbols *table, struct code_symbols *symbols)
{
    struct elf_symbols dynamic = elf_dynsym(elf);
    read_table(image, &dynamic, true, symbols);
    read_table(image, table, false, symbols);
    vec_sort_by_leading_u32(&symbols->defined);
}

void elf_image_describe(struct code_image *image, const struct elf *elf,
                        const struct code_symbols *symbols)
{
    static const char *const profiling_hooks[] = {"mcount", "_mcount", "__fentry__"};
    vec_each (name, &symbols->imported)
        for (size_t i = 0; i < COUNT_OF(profiling_hooks); i++)
            image->calls_profiling_hooks |= strcmp(*name, profiling_hooks[i]) == 0;
    elf_find_addresses(image, elf);
    elf_find_ranges(image, elf, symbols);
}
