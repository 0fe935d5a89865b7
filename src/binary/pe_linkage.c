#include "binary/pe_linkage.h"

enum { IMPORT_ENTRY_SIZE = 20, DELAY_ENTRY_SIZE = 32, HINT_SIZE = 2 };
enum { RELOCATION_32 = 3, RELOCATION_64 = 10 };
enum { MAX_IMPORTS = 1 << 20 }; // Libraries of a damaged file may all share one long list.

static struct cursor cursor_at_rva(const struct pe *pe, uint64_t rva)
{
    return cursor_at(pe_view_from_rva(pe, rva), 0);
}

static const char *text_at(const struct pe *pe, uint64_t rva)
{
    struct cursor in = cursor_at_rva(pe, rva);
    return cursor_text(&in);
}

struct import_walk {
    const struct pe *pe;
    pe_import_visitor *visit;
    void *context;
    size_t count;
};

static void visit_library(struct import_walk *walk, uint32_t name, uint32_t lookups, uint32_t slots)
{
    const struct pe *pe = walk->pe;
    size_t word_size = pe_word_size(pe);
    struct cursor in = cursor_at_rva(pe, lookups ? lookups : slots);
    struct pe_import import = {.library = text_at(pe, name), .slot_rva = slots};
    for (uint64_t entry; (entry = cursor_uint(&in, word_size)) && walk->count++ < MAX_IMPORTS;
         import.slot_rva += word_size) {
        bool is_ordinal = entry >> (8 * word_size - 1);
        import.name = is_ordinal ? nullptr : text_at(pe, entry + HINT_SIZE);
        import.ordinal = (uint16_t)entry;
        walk->visit(walk->context, &import);
    }
}

void pe_visit_imports(const struct pe *pe, pe_import_visitor *visit, void *context)
{
    struct import_walk walk = {pe, visit, context, 0};
    // The loader goes by the empty last entry, not by the directory's size.
    for (struct cursor in = cursor_at_rva(pe, pe->directories[PE_IMPORTS].rva);;) {
        struct cursor entry = cursor_at(cursor_take(&in, IMPORT_ENTRY_SIZE), 0);
        uint32_t lookups = cursor_u32(&entry);
        cursor_take(&entry, 8);
        uint32_t name = cursor_u32(&entry), slots = cursor_u32(&entry);
        if (!name)
            break;
        visit_library(&walk, name, lookups, slots);
    }
    for (struct cursor in = cursor_at_rva(pe, pe->directories[PE_DELAY_IMPORTS].rva);;) {
        struct cursor entry = cursor_at(cursor_take(&in, DELAY_ENTRY_SIZE), 4);
        uint32_t name = cursor_u32(&entry);
        cursor_u32(&entry); // Where the library's handle is kept.
        uint32_t slots = cursor_u32(&entry), lookups = cursor_u32(&entry);
        if (!name)
            break;
        visit_library(&walk, name, lookups, slots);
    }
}

static void visit_export(const struct pe *pe, struct span addresses, struct pe_export export,
                         uint32_t index, pe_export_visitor *visit, void *context)
{
    struct cursor in = cursor_at(addresses, index * UINT64_C(4));
    export.rva = cursor_u32(&in);
    export.ordinal += index;
    if (export.rva - pe->directories[PE_EXPORTS].rva < pe->directories[PE_EXPORTS].size)
        export.forwarder = text_at(pe, export.rva);
    if (export.rva)
        visit(context, &export);
}

void pe_visit_exports(const struct pe *pe, pe_export_visitor *visit, void *context)
{
    struct cursor header = cursor_at(pe_directory_view(pe, PE_EXPORTS), 16);
    uint32_t first_ordinal = cursor_u32(&header);
    uint32_t count = cursor_u32(&header), name_count = cursor_u32(&header);
    struct span addresses = pe_view_from_rva(pe, cursor_u32(&header));
    struct cursor names = cursor_at_rva(pe, cursor_u32(&header));
    struct cursor indexes = cursor_at_rva(pe, cursor_u32(&header));
    for (; name_count && cursor_left(&names) && cursor_left(&indexes); name_count--) {
        struct pe_export export = {text_at(pe, cursor_u32(&names)), .ordinal = first_ordinal};
        visit_export(pe, addresses, export, cursor_u16(&indexes), visit, context);
    }
    for (uint32_t i = 0; i < min_u64(count, addresses.size / 4); i++)
        visit_export(pe, addresses, (struct pe_export){.ordinal = first_ordinal}, i, visit,
                     context);
}

void pe_visit_relocations(const struct pe *pe, pe_place_visitor *visit, void *context)
{
    enum { BLOCK_HEADER_SIZE = 8, OFFSET_BITS = 12 };
    struct cursor in = cursor_at(pe_directory_view(pe, PE_RELOCATIONS), 0);
    while (cursor_left(&in)) {
        uint32_t page = cursor_u32(&in);
        uint64_t size = (uint64_t)cursor_u32(&in) - BLOCK_HEADER_SIZE;
        for (struct cursor block = cursor_at(cursor_take(&in, size), 0); cursor_left(&block);) {
            uint16_t entry = cursor_u16(&block);
            if (entry >> OFFSET_BITS == (pe_word_size(pe) == 4 ? RELOCATION_32 : RELOCATION_64))
                visit(context, page + entry % (1 << OFFSET_BITS));
        }
    }
}
