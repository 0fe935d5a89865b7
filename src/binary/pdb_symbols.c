#include "binary/pdb_symbols.h"

#include "base/sort.h"
#include "base/table.h"
#include "binary/strings.h"

enum { PUBLICS_HEADER_SIZE = 28 };

struct pdb_code pdb_read_code(const struct pdb *pdb, struct pdb_record record)
{
    struct cursor *in = &record.body;
    cursor_u32(in); // The enclosing record.
    struct pdb_code code = {.end_record = cursor_u32(in)};
    if (record.kind == S_SEPCODE) {
        code.size = cursor_u32(in);
        cursor_u32(in); // Flags.
        uint32_t offset = cursor_u32(in), parent_offset = cursor_u32(in);
        code.address = pdb_address(pdb, cursor_u16(in), offset);
        code.parent_address = pdb_address(pdb, cursor_u16(in), parent_offset);
    } else {
        cursor_u32(in); // The next record.
        if (record.kind != S_THUNK32) {
            code.size = cursor_u32(in);
            cursor_take(in, 12); // Its prologue, epilogue and type.
        }
        uint32_t offset = cursor_u32(in);
        code.address = pdb_address(pdb, cursor_u16(in), offset);
        if (record.kind == S_THUNK32)
            code.size = cursor_u16(in);
        cursor_u8(in); // Flags.
        code.name = span_of_text(cursor_text(in));
    }
    return in->failed ? (struct pdb_code){} : code;
}

// The boundary at or before the address; null when the address is in no module.
static const struct line_boundary *contribution_at(const struct pdb_modules *modules,
                                                   uint64_t address)
{
    const struct line_boundary *boundaries = modules->code.items;
    size_t below = count_up_to_u64(boundaries, modules->code.count, sizeof *boundaries, address);
    return below && boundaries[below - 1].owner ? &boundaries[below - 1] : nullptr;
}

bool pdb_add_module_names(const struct pdb *pdb, const struct pdb_modules *modules, size_t index,
                          struct buffer *scratch, struct name_builder *builder)
{
    const struct pdb_module *module = &modules->list.items[index];
    if (!module->symbols_size)
        return true;
    struct span symbols = msf_read(&pdb->msf, module->stream, 0, module->symbols_size, scratch);
    struct cursor in = cursor_at(symbols, PDB_FIRST_SYMBOL);
    struct table names_by_address = {};
    while (cursor_left(&in)) {
        struct pdb_record record = pdb_next_record(&in);
        if (!pdb_is_code(record.kind))
            continue;
        struct pdb_code code = pdb_read_code(pdb, record);
        if (code.end_record > in.offset)
            cursor_take(&in, code.end_record - in.offset);
        // Of functions that the linker folded, keep the one whose code and lines stayed.
        const struct line_boundary *contribution = contribution_at(modules, code.address);
        if (!code.address || !code.size || (contribution && contribution->owner != index + 1) ||
            table_get(&names_by_address, code.address))
            continue;
        uint32_t parent_name = table_get(&names_by_address, code.parent_address);
        if (parent_name) {
            vec_push(&builder->entries, {code.address, name_size(code.size, 0), parent_name - 1});
        } else if (code.name.size) {
            *table_slot(&names_by_address, code.address) = (uint32_t)builder->strings.count + 1;
            name_builder_add(builder, code.address, name_size(code.size, 0), code.name);
        }
    }
    table_free(&names_by_address);
    return !in.failed;
}

// A public symbol or a variable.
struct placed_name {
    const struct pe_section *section; // Null when there is none.
    uint64_t address;
    struct span name;
};

static struct placed_name read_placed_name(const struct pdb *pdb, struct pdb_record record)
{
    cursor_u32(&record.body); // Flags, or its type.
    uint32_t offset = cursor_u32(&record.body);
    const struct pe_section *section = pdb_section(pdb, cursor_u16(&record.body));
    struct span name = span_of_text(cursor_text(&record.body));
    if (!section || offset >= section->memory_size || !name.size)
        return (struct placed_name){};
    return (struct placed_name){section, (uint64_t)section->rva + offset,
                                record.kind == S_PUB32 ? pe_undecorate(pdb->machine, name) : name};
}

static uint32_t size_to_section_end(struct placed_name symbol)
{
    return name_size(0,
                     (uint64_t)symbol.section->rva + symbol.section->memory_size - symbol.address);
}

// `renamed` maps a procedure's plain name to its public one, plus 1, so that its parts follow.
static void add_public(const struct pdb_modules *modules, struct placed_name symbol,
                       size_t procedure_count, struct table *renamed, struct name_builder *builder)
{
    const struct name_entry *entries = builder->entries.items;
    size_t below = count_up_to_u64(entries, procedure_count, sizeof *entries, symbol.address);
    struct name_entry before = below ? entries[below - 1] : (struct name_entry){};
    if (symbol.address == before.address && below) {
        *table_slot(renamed, before.name) = name_builder_add_string(builder, symbol.name) + 1;
    } else if (symbol.address - before.address >= before.size) {
        const struct line_boundary *contribution = contribution_at(modules, symbol.address);
        uint32_t size = contribution ? name_size(0, contribution[1].address - symbol.address)
                                     : size_to_section_end(symbol);
        name_builder_add(builder, symbol.address, size, symbol.name);
    }
}

// The offsets of the public symbols' records, in order of address and then of name.
static struct span read_address_map(const struct pdb *pdb, struct buffer *scratch)
{
    struct msf_stream stream = msf_stream(&pdb->msf, pdb->publics_stream);
    struct cursor in = cursor_at(msf_read(&pdb->msf, stream, 0, PUBLICS_HEADER_SIZE, scratch), 0);
    uint64_t hash_size = cursor_u32(&in), map_size = cursor_u32(&in);
    return msf_read(&pdb->msf, stream, PUBLICS_HEADER_SIZE + hash_size, map_size, scratch);
}

// Leaves out the names that were replaced, and puts the rest in order of address.
static struct name_table finish_compactly(struct name_builder *builder)
{
    name_builder_finish(builder, (struct span){});
    struct buffer scattered = builder->strings;
    builder->strings = (struct buffer){};
    vec_reserve(&builder->strings, scattered.count);
    vec_each (entry, &builder->entries)
        entry->name = name_builder_add_string(
            builder, span_of_text(strings_at(buffer_view(&scattered), entry->name)));
    vec_free(&scattered);
    return (struct name_table){builder->entries.items, builder->entries.count,
                               buffer_view(&builder->strings)};
}

struct name_table pdb_finish_function_names(const struct pdb *pdb,
                                            const struct pdb_modules *modules,
                                            struct name_builder *builder)
{
    size_t procedure_count = name_builder_finish(builder, (struct span){}).count;
    struct buffer map_scratch = {}, scratch = {};
    struct table renamed = {};
    struct msf_stream records = msf_stream(&pdb->msf, pdb->records_stream);
    for (struct cursor map = cursor_at(read_address_map(pdb, &map_scratch), 0);
         cursor_left(&map);) {
        struct pdb_record record = pdb_record_at(pdb, records, cursor_u32(&map), &scratch);
        struct placed_name symbol = read_placed_name(pdb, record);
        if (record.kind == S_PUB32 && symbol.section && symbol.section->is_code)
            add_public(modules, symbol, procedure_count, &renamed, builder);
    }
    for (size_t i = 0; i < procedure_count; i++) {
        uint32_t public_name = table_get(&renamed, builder->entries.items[i].name);
        if (public_name)
            builder->entries.items[i].name = public_name - 1;
    }
    table_free(&renamed);
    vec_free(&scratch);
    vec_free(&map_scratch);
    return finish_compactly(builder);
}

struct name_table pdb_read_variable_names(const struct pdb *pdb, struct name_builder *builder)
{
    struct buffer scratch = {};
    struct cursor in = cursor_at(msf_read_whole(&pdb->msf, pdb->records_stream, &scratch), 0);
    while (cursor_left(&in)) {
        struct pdb_record record = pdb_next_record(&in);
        if (record.kind != S_PUB32 && record.kind != S_GDATA32 && record.kind != S_LDATA32)
            continue;
        struct placed_name symbol = read_placed_name(pdb, record);
        if (symbol.section && !symbol.section->is_code)
            name_builder_add(builder, symbol.address, size_to_section_end(symbol), symbol.name);
    }
    vec_free(&scratch);
    return name_builder_finish(builder, buffer_view(&builder->strings));
}

struct pdb_record pdb_record_at(const struct pdb *pdb, struct msf_stream stream, uint64_t offset,
                                struct buffer *scratch)
{
    struct cursor in = cursor_at(msf_read(&pdb->msf, stream, offset, 2, scratch), 0);
    in = cursor_at(msf_read(&pdb->msf, stream, offset, cursor_u16(&in) + 2U, scratch), 0);
    return pdb_next_record(&in);
}
