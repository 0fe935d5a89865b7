// Little-endian ELF files of either width. Constants have the values of the System V ABI, under
// names that do not clash with <elf.h>, which Windows lacks.
#pragma once

#include "base/cursor.h"
#include "base/error.h"

enum { ELF_TYPE_RELOCATABLE = 1, ELF_TYPE_EXECUTABLE = 2, ELF_TYPE_SHARED = 3 };
enum { ELF_MACHINE_386 = 3, ELF_MACHINE_X86_64 = 62 };

enum {
    ELF_SEGMENT_LOAD = 1,
    ELF_SEGMENT_DYNAMIC = 2,
    ELF_SEGMENT_INTERPRETER = 3,
    ELF_SEGMENT_NOTE = 4,
    ELF_SEGMENT_TLS = 7,
    ELF_SEGMENT_EH_FRAME = 0x6474e550,
};
enum { ELF_SEGMENT_EXECUTE = 1, ELF_SEGMENT_WRITE = 2, ELF_SEGMENT_READ = 4 };

enum {
    ELF_SECTION_PROGBITS = 1,
    ELF_SECTION_SYMTAB = 2,
    ELF_SECTION_RELA = 4,
    ELF_SECTION_NOTE = 7,
    ELF_SECTION_NOBITS = 8,
    ELF_SECTION_DYNSYM = 11,
};
enum {
    ELF_SECTION_WRITE = 1,
    ELF_SECTION_ALLOC = 2,
    ELF_SECTION_EXECUTE = 4,
    ELF_SECTION_COMPRESSED = 0x800,
};

enum {
    ELF_SYMBOL_NOTYPE = 0,
    ELF_SYMBOL_OBJECT = 1,
    ELF_SYMBOL_FUNCTION = 2,
    ELF_SYMBOL_SECTION = 3,
    ELF_SYMBOL_FILE = 4,
    ELF_SYMBOL_TLS = 6,
    ELF_SYMBOL_IFUNC = 10,
};
enum { ELF_BINDING_LOCAL = 0, ELF_BINDING_GLOBAL = 1, ELF_BINDING_WEAK = 2 };

// Values of a symbol's section that name none. Those from ELF_INDEX_RESERVED on are all special.
enum { ELF_INDEX_UNDEFINED = 0, ELF_INDEX_RESERVED = 0xff00, ELF_INDEX_ABSOLUTE = 0xfff1 };

enum {
    ELF_DYNAMIC_NEEDED = 1,
    ELF_DYNAMIC_HASH = 4,
    ELF_DYNAMIC_STRTAB = 5,
    ELF_DYNAMIC_SYMTAB = 6,
    ELF_DYNAMIC_STRSZ = 10,
    ELF_DYNAMIC_SONAME = 14,
    ELF_DYNAMIC_GNU_HASH = 0x6ffffef5,
};

struct elf_segment {
    uint32_t type, flags;
    uint64_t file_offset, file_size, address, memory_size, alignment;
};

struct elf_section {
    const char *name;
    uint32_t type, link, info;
    uint64_t flags, address, file_offset, size, alignment;
};

struct elf {
    struct span bytes;
    size_t word_size; // 4 or 8.
    uint16_t type, machine;
    uint64_t entry_address;
    struct elf_segment *segments;
    struct elf_section *sections; // None when the table was removed or is cut off.
    size_t segment_count, section_count;
    bool cut_short; // The section table, or a section, lies past the end of the file.
};

bool elf_has_magic(struct span bytes);

// Borrows `bytes`, as does everything that is read from `elf`. The message does not name the file.
bool elf_init(struct elf *elf, struct span bytes, struct error *err);
void elf_deinit(struct elf *elf);

const struct elf_section *elf_find_section(const struct elf *elf, const char *name); // Or null.
const struct elf_segment *elf_find_segment(const struct elf *elf, uint32_t type);    // Or null.

// Empty for null, and for what has no bytes in the file.
struct span elf_section_view(const struct elf *elf, const struct elf_section *section);
struct span elf_segment_view(const struct elf *elf, const struct elf_segment *segment);

// The file's bytes from a linked address to the end of its segment; empty when there are none.
struct span elf_view_from_address(const struct elf *elf, uint64_t address);

const char *elf_interpreter(const struct elf *elf); // Null when there is none.
struct span elf_build_id(const struct elf *elf);    // Empty when there is none.

struct elf_note {
    struct span owner, body; // The owner's name has its terminating zero.
    uint32_t type;
};

// Reads the next note of a section or segment. False at the end.
bool elf_next_note(struct cursor *in, uint64_t alignment, struct elf_note *note);

struct elf_dynamic {
    uint64_t tag, value;
};

// False from the terminating entry on.
bool elf_dynamic_at(const struct elf *elf, size_t index, struct elf_dynamic *entry);
bool elf_find_dynamic(const struct elf *elf, uint64_t tag, uint64_t *value);

struct elf_symbol {
    const char *name; // "" when there is none.
    uint64_t address, size;
    uint8_t type, binding;
    uint16_t section;
};

struct elf_symbols {
    struct span entries, names; // `names` is empty or ends with a zero.
    size_t count, word_size;
};

// Each is empty when the table is absent. The dynamic one is found without section headers too.
struct elf_symbols elf_symtab(const struct elf *elf);
struct elf_symbols elf_dynsym(const struct elf *elf);

static inline struct elf_symbol elf_symbol_at(const struct elf_symbols *symbols, size_t index)
{
    bool wide = symbols->word_size == 8;
    struct cursor in = cursor_at(symbols->entries, index * (wide ? 24 : 16));
    uint32_t name = cursor_u32(&in);
    struct elf_symbol symbol = {
        .name = name < symbols->names.size ? (const char *)symbols->names.data + name : ""};
    if (!wide) {
        symbol.address = cursor_u32(&in);
        symbol.size = cursor_u32(&in);
    }
    uint8_t info = (uint8_t)cursor_u16(&in);
    symbol.type = info & 15;
    symbol.binding = info >> 4;
    symbol.section = cursor_u16(&in);
    if (wide) {
        symbol.address = cursor_u64(&in);
        symbol.size = cursor_u64(&in);
    }
    return symbol;
}
