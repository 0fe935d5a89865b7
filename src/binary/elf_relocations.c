#include "binary/elf_relocations.h"

enum {
    DYNAMIC_PLT_RELA_SIZE = 2,
    DYNAMIC_RELA = 7,
    DYNAMIC_RELA_SIZE = 8,
    DYNAMIC_TEXT_RELOCATIONS = 22,
    DYNAMIC_PLT_RELA = 23,
    DYNAMIC_FLAGS = 30,
    DYNAMIC_RELR_SIZE = 35,
    DYNAMIC_RELR = 36,
};
enum { FLAG_TEXT_RELOCATIONS = 4 };
enum { RELOCATION_64 = 1, RELOCATION_RELATIVE = 8, RELOCATION_IRELATIVE = 37 };

struct elf_table elf_find_dynamic_table(const struct elf *elf, uint64_t address_tag,
                                        uint64_t size_tag)
{
    struct elf_table table;
    bool found = elf_find_dynamic(elf, address_tag, &table.address) &&
                 elf_find_dynamic(elf, size_tag, &table.size);
    return found ? table : (struct elf_table){};
}

static struct cursor open_table(const struct elf *elf, uint64_t address_tag, uint64_t size_tag)
{
    struct elf_table table = elf_find_dynamic_table(elf, address_tag, size_tag);
    return cursor_at(span_slice(elf_view_from_address(elf, table.address), 0, table.size), 0);
}

static void visit_rela(const struct elf *elf, struct cursor in, elf_pointer_visitor *visit,
                       void *context)
{
    struct elf_symbols symbols = elf_dynsym(elf);
    while (cursor_left(&in)) {
        uint64_t place = cursor_u64(&in);
        uint32_t type = cursor_u32(&in), symbol = cursor_u32(&in);
        uint64_t addend = cursor_u64(&in);
        if (type == RELOCATION_RELATIVE || type == RELOCATION_IRELATIVE) {
            visit(context, place, addend);
        } else if (type == RELOCATION_64) {
            struct elf_symbol target = elf_symbol_at(&symbols, symbol);
            if (target.section != ELF_INDEX_UNDEFINED)
                visit(context, place, target.address + addend);
        }
    }
}

// An even entry is a place, and an odd one has a bit for each of the 63 words that follow.
static void visit_relr(const struct elf *elf, struct cursor in, elf_pointer_visitor *visit,
                       void *context)
{
    for (uint64_t next = 0; cursor_left(&in);) {
        uint64_t entry = cursor_u64(&in);
        bool is_bitmap = entry & 1;
        uint64_t start = is_bitmap ? next : entry;
        struct span words = elf_view_from_address(elf, start);
        for (uint64_t bits = is_bitmap ? entry >> 1 : 1; bits; bits &= bits - 1) {
            uint64_t offset = 8 * (uint64_t)__builtin_ctzll(bits);
            struct cursor word = cursor_at(words, offset);
            visit(context, start + offset, cursor_u64(&word));
        }
        next = start + (is_bitmap ? 63 * 8 : 8);
    }
}

void elf_visit_relocated_pointers(const struct elf *elf, elf_pointer_visitor *visit, void *context)
{
    visit_rela(elf, open_table(elf, DYNAMIC_RELA, DYNAMIC_RELA_SIZE), visit, context);
    visit_rela(elf, open_table(elf, DYNAMIC_PLT_RELA, DYNAMIC_PLT_RELA_SIZE), visit, context);
    visit_relr(elf, open_table(elf, DYNAMIC_RELR, DYNAMIC_RELR_SIZE), visit, context);
}

bool elf_has_text_relocations(const struct elf *elf)
{
    uint64_t value;
    return elf_find_dynamic(elf, DYNAMIC_TEXT_RELOCATIONS, &value) ||
           (elf_find_dynamic(elf, DYNAMIC_FLAGS, &value) && value & FLAG_TEXT_RELOCATIONS);
}
