#include "base/sort.h"
#include "binary/pe_linkage.h"
#include "binary/pe_unwind.h"
#include "record/planning/module_format.h"
#include "record/planning/range_search.h"
#include "symbols/names.h"

static bool is_go(const struct pe *pe)
{
    enum { SEARCHED_BYTES = 64 << 10, ALIGNMENT = 16 };
    struct span data = pe_section_view(pe, ".data"), magic = span_of_text("\xff Go buildinf:");
    for (size_t at = 0; at < min_u64(data.size, SEARCHED_BYTES); at += ALIGNMENT)
        if (span_equal(span_slice(data, at, magic.size), magic))
            return true;
    return false;
}

static const char *find_refusal(const struct pe *pe)
{
    if (is_go(pe))
        return GO_REFUSAL;
    for (size_t i = 0; i < pe->section_count; i++)
        if (pe->sections[i].is_code && pe->sections[i].memory_size && !pe->sections[i].file_size &&
            !span_equal(pe->sections[i].name, span_of_text(".textbss")))
            return "it is packed, so its code is not in the file; record an unpacked build";
    return nullptr;
}

static void add_section(struct module_file *file, const struct pe_section *section)
{
    const struct pe *pe = &file->binary.pe;
    uint64_t address = pe->image_base + section->rva;
    struct span bytes = span_slice(pe->bytes, section->file_offset,
                                   min_u64(section->file_size, section->memory_size));
    struct planned_segment segment = {address, bytes.size, section->file_offset};
    // Debug sections are loaded too, and their addresses are no pointers.
    if (!span_equal(span_slice(section->name, 0, strlen(".debug")), span_of_text(".debug")))
        module_file_add_region(file, address, bytes, section->is_code ? REGION_CODE : REGION_DATA);
    if (section->is_code && bytes.size)
        vec_push(&file->code_segments, segment);
    if (span_equal(section->name, span_of_text(".noprof")))
        file->no_profile = segment;
}

static bool open_pe(struct module_file *file, struct error *err)
{
    enum { MAX_SECTIONS = 256, PAGE_BYTES = 4096, MACHINE_ARM64 = 0xaa64 };
    const struct pe *pe = &file->binary.pe;
    // The code of a .NET assembly is its runtime's business.
    bool is_managed = pe->directories[PE_MANAGED].rva;
    bool is_32_bit = pe->machine == PE_MACHINE_386;
    if (pe->machine != PE_MACHINE_X86_64 && !is_32_bit && !is_managed)
        return error_set(err, "it is built for %s, and weft records x86 programs",
                         pe->machine == MACHINE_ARM64 ? "64-bit Arm (AArch64)"
                                                      : "another architecture");
    uint64_t size = 0;
    for (size_t i = 0; i < pe->section_count; i++) {
        const struct pe_section *section = &pe->sections[i];
        if (section->file_size &&
            (uint64_t)section->file_offset + section->file_size > pe->bytes.size)
            return error_set(err, "it is cut short");
        size = max_u64(size, (uint64_t)section->rva + section->memory_size);
    }
    if (!size || size >= CODE_IMAGE_MAX_SIZE || pe->section_count > MAX_SECTIONS)
        return error_set(err, "its table of sections is empty or damaged");
    file->image = (struct code_image){
        .convention = is_32_bit ? &convention_windows_x86 : &convention_windows_x64,
        .base = pe->image_base,
        .size = (uint32_t)size + 1,
        .is_position_dependent = is_32_bit || !pe->directories[PE_RELOCATIONS].size,
    };
    for (size_t i = 0; i < pe->section_count && !is_managed; i++)
        add_section(file, &pe->sections[i]);
    module_file_settle_regions(file);
    file->module.is_pe = true;
    file->module.is_managed = is_managed;
    file->module.is_32_bit = is_32_bit;
    file->module.start_address = pe->image_base;
    file->module.end_address = pe->image_base + align_up(size, PAGE_BYTES);
    file->module.entry_address = pe->entry_rva ? pe->image_base + pe->entry_rva : 0;
    file->module.refusal = find_refusal(pe);
    return true;
}

struct description {
    struct code_image *image;
    struct code_symbols *symbols;
    struct table imports_by_slot; // Their places in `symbols`, from 1.
};

static void add_import(void *context, const struct pe_import *import)
{
    struct description *description = context;
    struct code_symbols *symbols = description->symbols;
    const char *name =
        import->name ? import->name : arena_printf(&symbols->arena, "#%u", import->ordinal);
    vec_push(&symbols->imported, (struct name_pair){name, import->library});
    if (import->slot_rva && import->slot_rva < description->image->size) {
        vec_push(&description->image->import_slots, import->slot_rva);
        *table_slot(&description->imports_by_slot, import->slot_rva) =
            (uint32_t)symbols->imported.count;
    }
}

static void add_export(void *context, const struct pe_export *export)
{
    struct description *description = context;
    struct code_symbols *symbols = description->symbols;
    const char *name =
        export->name ? export->name : arena_printf(&symbols->arena, "#%u", export->ordinal);
    if (export->forwarder) {
        vec_push(&symbols->forwarded, (struct name_pair){name, export->forwarder});
    } else if (code_image_is_code(description->image, export->rva)) {
        vec_push(&description->image->entries, export->rva);
        vec_push(&symbols->defined,
                 (struct code_symbol){export->rva, .name = name, .is_exported = true,
                                      .is_ordinal = *name == '#'});
    }
}

static void add_pointer(void *context, uint64_t, uint64_t value)
{
    struct description *description = context;
    image_add_if_code(description->image, &description->image->pointers, value);
}

static void add_relocation(void *context, uint32_t rva)
{
    struct description *description = context;
    struct code_image *image = description->image;
    struct cursor in = cursor_at(code_image_bytes(image, rva), 0);
    add_pointer(description, rva, cursor_uint(&in, image->convention->word_size));
    image_add_if_code(image, &image->relocated, image->base + rva);
}

// A function that only jumps to an import looks like the import's stub, but for its name.
static bool wraps_import(const struct description *description, uint32_t address, const char *name)
{
    enum { REX_W = 0x48, JUMP_THROUGH_SLOT = 0x25ff };
    const struct code_image *image = description->image;
    struct span bytes = code_image_bytes(image, address);
    struct cursor in = cursor_at(bytes, bytes.size && *bytes.data == REX_W);
    if (cursor_u16(&in) != JUMP_THROUGH_SLOT)
        return false;
    uint32_t slot = cursor_u32(&in);
    slot +=
        image->convention->word_size == 8 ? address + (uint32_t)in.offset : -(uint32_t)image->base;
    uint32_t place = table_get(&description->imports_by_slot, slot);
    const char *import = place ? description->symbols->imported.items[place - 1].name : "#";
    return *import != '#' && !strstr(name, import + strspn(import, "_"));
}

// A PDB gives the parts of a function its very name. A COFF table has no sizes.
static void add_names(struct description *description, const struct symbol_file *file)
{
    struct code_symbols *symbols = description->symbols;
    bool is_pdb = file->binary.format == BINARY_PDB;
    struct interner unused_notes = {};
    struct table first_with_name = {};
    struct names names;
    names_init(&names, file, NAME_FUNCTIONS, &unused_notes);
    const char *strings = arena_text(&symbols->arena, names.table.strings);
    for (const struct name_entry *entry = names.table.entries;
         entry < names.table.entries + names.table.count; entry++) {
        uint32_t address = code_image_address(
            description->image, entry->address + (is_pdb ? description->image->base : 0));
        if (!code_image_is_code(description->image, address) ||
            entry->name >= names.table.strings.size)
            continue;
        bool is_label = entry->size & NAME_OPEN_ENDED;
        uint32_t *first = table_slot(&first_with_name, entry->name);
        vec_push(
            &symbols->defined,
            (struct code_symbol){
                .address = address,
                .size = is_pdb && !is_label ? min_u64(entry->size, description->image->size) : 0,
                .parent = *first,
                .name = strings + entry->name,
                .kind = is_label ? SYMBOL_LABEL : SYMBOL_FUNCTION,
                .is_local = true,
                .wraps_import = wraps_import(description, address, strings + entry->name),
            });
        *first = *first ? *first : address;
    }
    names_deinit(&names);
    table_free(&first_with_name);
    interner_free(&unused_notes);
}

static bool starts_inside_frame(struct pe_unwind unwind)
{
    struct cursor codes = cursor_at(unwind.codes, 0);
    for (struct span code; (code = pe_next_unwind_code(&codes)).size;)
        if ((code.data[1] & 15) != PE_UNWIND_EPILOGUE && code.data[0] == 0)
            return true;
    return false;
}

static void add_function(struct range_search *search, const struct pe *pe,
                         struct pe_function function)
{
    if (function.end <= function.start || function.end > search->image->size ||
        !code_image_is_code(search->image, function.start))
        return;
    struct pe_function primary = pe_primary_function(pe, function);
    struct code_range range = {function.start, function.end, .flags = RANGE_DESCRIBED};
    if (primary.start == function.start) {
        struct pe_unwind unwind = pe_read_unwind(pe, function);
        range.flags |= (unwind.has_handler ? RANGE_HAS_HANDLER : 0) |
                       (starts_inside_frame(unwind) ? RANGE_NOT_CALLED : 0);
        range.prologue_size = unwind.prologue_size;
    } else {
        struct code_range *last = search->candidates.count
                                      ? &search->candidates.items[search->candidates.count - 1]
                                      : nullptr;
        if (last && last->end == range.start &&
            (last->start == primary.start || last->parent == primary.start)) {
            last->end = range.end;
            return;
        }
        range.flags |= RANGE_COLD;
        range.parent = primary.start;
    }
    vec_push(&search->candidates, range);
}

// They are known by their use, since a program may have them under any name or none.
static void add_handlers(struct description *description, const struct pe *pe)
{
    struct table seen = {};
    for (size_t i = 0, count = pe_function_count(pe); i < count; i++) {
        uint32_t handler = pe_read_unwind(pe, pe_function_at(pe, i)).handler;
        if (handler && !(*table_slot(&seen, handler))++ &&
            pe_find_function(pe, handler).start == handler)
            add_export(description, &(struct pe_export){.name = PLANNED_HANDLER, .rva = handler});
    }
    table_free(&seen);
}

static void describe_pe(struct module_file *file, const struct symbol_file *names,
                        struct code_symbols *symbols)
{
    const struct pe *pe = &file->binary.pe;
    struct code_image *image = &file->image;
    struct description description = {.image = image, .symbols = symbols};
    pe_visit_imports(pe, add_import, &description);
    pe_visit_exports(pe, add_export, &description);
    add_handlers(&description, pe);
    if (names->binary.has_names)
        add_names(&description, names);
    vec_sort_by_leading_u32(&symbols->defined);
    if (pe->directories[PE_RELOCATIONS].size)
        pe_visit_relocations(pe, add_relocation, &description);
    else
        image_scan_for_pointers(image, add_pointer, &description);
    image_add_if_code(image, &image->entries, file->module.entry_address);

    struct range_search search = {.image = image};
    for (size_t i = 0, count = pe_function_count(pe); i < count; i++)
        add_function(&search, pe, pe_function_at(pe, i));
    range_search_finish(&search, symbols, 0);
    table_free(&description.imports_by_slot);
}

const struct module_format pe_format = {open_pe, describe_pe};
