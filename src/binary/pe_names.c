#include "binary/pe_linkage.h"
#include "binary/strings.h"

enum { TYPE_FUNCTION = 0x20, CLASS_EXTERNAL = 2, CLASS_STATIC = 3 };
enum { UNWIND_ENTRY_SIZE = 12 };

struct span pe_undecorate(uint16_t machine, struct span name)
{
    size_t digits = name.size;
    while (digits && name.data[digits - 1] - (unsigned)'0' < 10)
        digits--;
    bool has_suffix = digits > 1 && digits < name.size && name.data[digits - 1] == '@';
    if (name.size < 2 || name.data[0] == '?')
        return name;
    if (has_suffix && name.data[digits - 2] == '@')
        return span_slice(name, 0, digits - 2);
    if (machine != PE_MACHINE_386)
        return name;
    size_t start = name.data[0] == '_' || (has_suffix && name.data[0] == '@');
    return span_slice(name, start, (has_suffix ? digits - 1 : name.size) - start);
}

static struct span symbol_name(const struct pe *pe, struct span field)
{
    struct cursor in = cursor_at(field, 0);
    return cursor_u32(&in) ? strings_padded(field)
                           : span_of_text(strings_at(pe->strings, cursor_u32(&in)));
}

static void add_symbols(const struct pe *pe, enum name_kind kind, struct name_builder *builder)
{
    for (struct cursor in = cursor_at(pe->symbols, 0); cursor_left(&in);) {
        struct span field = cursor_take(&in, 8);
        uint32_t offset = cursor_u32(&in);
        size_t section_index = cursor_u16(&in) - (size_t)1;
        bool is_function = cursor_u16(&in) == TYPE_FUNCTION;
        uint8_t storage = cursor_u8(&in);
        cursor_take(&in, cursor_u8(&in) * PE_SYMBOL_SIZE); // Auxiliary records.
        if (section_index >= pe->section_count ||
            (storage != CLASS_EXTERNAL && storage != CLASS_STATIC))
            continue;
        const struct pe_section *section = &pe->sections[section_index];
        struct span name = symbol_name(pe, field);
        if (section->is_code != (kind == NAME_FUNCTIONS) || offset >= section->memory_size ||
            !name.size || name.data[0] == '.')
            continue;
        // A function has no size here. Stating one lets it win over labels at its address.
        uint64_t limit = section->memory_size - offset;
        name_builder_add(builder, pe->image_base + section->rva + offset,
                         name_size(is_function ? limit : 0, limit),
                         pe_undecorate(pe->machine, name));
    }
}

// Unwind entries show where an exported function ends; a leaf has none, and ends before the next.
static uint64_t export_size(struct span unwind_entries, uint32_t rva)
{
    uint64_t size = 1;
    for (size_t low = 0, high = unwind_entries.size / UNWIND_ENTRY_SIZE; low < high;) {
        size_t middle = (low + high) / 2;
        struct cursor in = cursor_at(unwind_entries, middle * UNWIND_ENTRY_SIZE);
        uint32_t start = cursor_u32(&in), end = cursor_u32(&in);
        if (rva >= end) {
            low = middle + 1;
        } else {
            high = middle;
            size = (rva < start ? start : end) - rva;
        }
    }
    return size;
}

static bool is_code(const struct pe *pe, uint32_t rva)
{
    const struct pe_section *section = pe_section_at(pe, rva);
    return section && section->is_code;
}

struct export_names {
    const struct pe *pe;
    enum name_kind kind;
    struct name_builder *builder;
};

static void add_export(void *context, const struct pe_export *export)
{
    const struct export_names *names = context;
    const struct pe *pe = names->pe;
    bool wants_code = names->kind == NAME_FUNCTIONS;
    if (!export->name || export->forwarder || is_code(pe, export->rva) != wants_code)
        return;
    struct span unwind_entries = pe->machine == PE_MACHINE_X86_64 && wants_code
                                     ? pe_directory_view(pe, PE_EXCEPTIONS)
                                     : (struct span){};
    name_builder_add(names->builder, pe->image_base + export->rva,
                     name_size(0, export_size(unwind_entries, export->rva)),
                     span_of_text(export->name));
}

struct name_table pe_read_names(const struct pe *pe, enum name_kind kind,
                                struct name_builder *builder)
{
    if (pe->symbols.size)
        add_symbols(pe, kind, builder);
    else
        pe_visit_exports(pe, add_export, &(struct export_names){pe, kind, builder});
    return name_builder_finish(builder, buffer_view(&builder->strings));
}
