#include "binary/pe.h"

#include "binary/strings.h"

enum {
    NEW_HEADER_POINTER = 0x3c,
    MAGIC_64_BIT = 0x20b,
    DEBUG_ENTRY_SIZE = 28,
    DEBUG_CODEVIEW = 2,
    SECTION_EXECUTE = 0x20000000,
};

bool pe_has_magic(struct span bytes)
{
    return span_equal(span_slice(bytes, 0, 2), span_of_text("MZ"));
}

struct pe_section pe_read_section(struct cursor *in)
{
    struct pe_section section = {.name = strings_padded(cursor_take(in, 8))};
    section.memory_size = cursor_u32(in);
    section.rva = cursor_u32(in);
    section.file_size = cursor_u32(in);
    section.file_offset = cursor_u32(in);
    cursor_take(in, 12); // Relocations and line numbers.
    section.is_code = cursor_u32(in) & SECTION_EXECUTE;
    if (!section.memory_size)
        section.memory_size = section.file_size;
    return section;
}

static struct span contents_of(const struct pe *pe, const struct pe_section *section)
{
    return span_slice(pe->bytes, section->file_offset,
                      min_u64(section->file_size, section->memory_size));
}

static void read_optional_header(struct pe *pe, struct span header)
{
    struct cursor in = cursor_at(header, 0);
    bool wide = cursor_u16(&in) == MAGIC_64_BIT;
    cursor_take(&in, 14);
    pe->entry_rva = cursor_u32(&in);
    cursor_take(&in, wide ? 4 : 8);
    pe->image_base = cursor_uint(&in, wide ? 8 : 4);
    in = cursor_at(header, wide ? 108 : 92);
    size_t count = min_u64(cursor_u32(&in), PE_DIRECTORY_COUNT);
    for (size_t i = 0; i < count; i++) {
        pe->directories[i].rva = cursor_u32(&in);
        pe->directories[i].size = cursor_u32(&in);
    }
}

static void find_symbols(struct pe *pe, uint64_t offset, uint64_t count)
{
    if (!offset)
        return;
    pe->symbols = span_slice(pe->bytes, offset, count * PE_SYMBOL_SIZE);
    struct cursor in = cursor_at(pe->bytes, offset + count * PE_SYMBOL_SIZE);
    uint64_t strings_offset = in.offset;
    struct span strings = span_slice(pe->bytes, strings_offset, cursor_u32(&in));
    pe->strings = strings_terminated(strings);
    pe->cut_short |= in.failed || !strings.data;
}

static void read_sections(struct pe *pe, struct cursor in)
{
    pe->sections = memory_zeroed(pe->section_count + 1, sizeof *pe->sections);
    for (size_t i = 0; i < pe->section_count; i++) {
        struct pe_section *section = &pe->sections[i];
        *section = pe_read_section(&in);
        pe->cut_short |= section->file_size && !contents_of(pe, section).data;
        if (section->name.size && section->name.data[0] == '/') {
            uint64_t offset = 0;
            for (size_t digit = 1; digit < section->name.size; digit++)
                offset = offset * 10 + section->name.data[digit] - '0';
            section->name = span_of_text(strings_at(pe->strings, offset));
        }
    }
}

static void find_pdb(struct pe *pe)
{
    struct cursor entries = cursor_at(pe_directory_view(pe, PE_DEBUG), 0);
    while (cursor_left(&entries) && !pe->id.size) {
        struct cursor entry = cursor_at(cursor_take(&entries, DEBUG_ENTRY_SIZE), 12);
        uint32_t type = cursor_u32(&entry), size = cursor_u32(&entry), rva = cursor_u32(&entry);
        struct span record = rva ? span_slice(pe_view_from_rva(pe, rva), 0, size)
                                 : span_slice(pe->bytes, cursor_u32(&entry), size);
        struct cursor in = cursor_at(record, 0);
        if (type == DEBUG_CODEVIEW && span_equal(cursor_take(&in, 4), span_of_text("RSDS"))) {
            pe->id = cursor_take(&in, PE_ID_SIZE);
            pe->pdb_path = cursor_text(&in);
        }
    }
}

bool pe_init(struct pe *pe, struct span bytes, struct error *err)
{
    *pe = (struct pe){.bytes = bytes, .pdb_path = ""};
    struct cursor in = cursor_at(bytes, NEW_HEADER_POINTER);
    in = cursor_at(bytes, cursor_u32(&in));
    bool is_pe = pe_has_magic(bytes) && cursor_u32(&in) == ('P' | 'E' << 8);
    pe->machine = cursor_u16(&in);
    pe->section_count = cursor_u16(&in);
    cursor_u32(&in); // The time of linking.
    uint32_t symbols_offset = cursor_u32(&in), symbol_count = cursor_u32(&in);
    uint16_t optional_size = cursor_u16(&in);
    cursor_u16(&in);
    struct span optional_header = cursor_take(&in, optional_size);
    struct span section_headers = cursor_take(&in, pe->section_count * PE_SECTION_HEADER_SIZE);
    if (!is_pe || in.failed)
        return error_set(err, "its PE headers are cut short or damaged");
    read_optional_header(pe, optional_header);
    find_symbols(pe, symbols_offset, symbol_count);
    read_sections(pe, cursor_at(section_headers, 0));
    find_pdb(pe);
    return true;
}

void pe_deinit(struct pe *pe)
{
    free(pe->sections);
    *pe = (struct pe){};
}

struct span pe_section_view(const struct pe *pe, const char *name)
{
    for (size_t i = 0; i < pe->section_count; i++)
        if (span_equal(pe->sections[i].name, span_of_text(name)))
            return contents_of(pe, &pe->sections[i]);
    return (struct span){};
}

const struct pe_section *pe_section_at(const struct pe *pe, uint64_t rva)
{
    for (size_t i = 0; i < pe->section_count; i++)
        if (rva - pe->sections[i].rva < pe->sections[i].memory_size)
            return &pe->sections[i];
    return nullptr;
}

struct span pe_view_from_rva(const struct pe *pe, uint64_t rva)
{
    for (size_t i = 0; i < pe->section_count; i++) {
        struct span contents = contents_of(pe, &pe->sections[i]);
        uint64_t offset = rva - pe->sections[i].rva;
        if (offset < contents.size)
            return span_slice(contents, offset, contents.size - offset);
    }
    return (struct span){};
}

struct span pe_directory_view(const struct pe *pe, enum pe_directory directory)
{
    return span_slice(pe_view_from_rva(pe, pe->directories[directory].rva), 0,
                      pe->directories[directory].size);
}
