// Windows programs and libraries, 32-bit and 64-bit, as Microsoft's "PE Format" describes them.
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "binary/name_table.h"

enum { PE_MACHINE_386 = 0x14c, PE_MACHINE_X86_64 = 0x8664 };
enum { PE_SECTION_HEADER_SIZE = 40, PE_SYMBOL_SIZE = 18 };
enum { PE_ID_SIZE = 20 }; // A GUID and an age, as they lie in the file.
enum pe_directory {
    PE_EXPORTS = 0,
    PE_IMPORTS = 1,
    PE_EXCEPTIONS = 3,
    PE_RELOCATIONS = 5,
    PE_DEBUG = 6,
    PE_DELAY_IMPORTS = 13,
    PE_MANAGED = 14,
    PE_DIRECTORY_COUNT = 16,
};

struct pe_section {
    struct span name;
    uint32_t rva, memory_size, file_offset, file_size;
    bool is_code;
};

struct pe {
    struct span bytes;
    uint16_t machine;
    uint64_t image_base;
    uint32_t entry_rva;
    struct pe_section *sections;
    size_t section_count;
    struct {
        uint32_t rva, size;
    } directories[PE_DIRECTORY_COUNT];
    struct span symbols, strings; // The COFF table, which mingw leaves in.
    struct span id;               // May be empty.
    const char *pdb_path;         // As the linker wrote it; may be "".
    bool cut_short;
};

bool pe_has_magic(struct span bytes);

// Borrows `bytes`, as does everything that is read from `pe`. The message does not name the file.
bool pe_init(struct pe *pe, struct span bytes, struct error *err);
void pe_deinit(struct pe *pe);

// A PDB holds these headers too. A long name is left as its "/OFFSET".
struct pe_section pe_read_section(struct cursor *in);

struct span pe_section_view(const struct pe *pe, const char *name); // Empty when there is none.

const struct pe_section *pe_section_at(const struct pe *pe, uint64_t rva); // Or null.

// The file's bytes from an address to the end of its section; empty when there are none.
struct span pe_view_from_rva(const struct pe *pe, uint64_t rva);
struct span pe_directory_view(const struct pe *pe, enum pe_directory directory);

// Takes off the mark of a calling convention: name@@8, and for 32 bits _name, _name@8 and @name@8.
struct span pe_undecorate(uint16_t machine, struct span name);

// From the COFF table, or else from the exports. Addresses include the image base.
struct name_table pe_read_names(const struct pe *pe, enum name_kind kind,
                                struct name_builder *builder);
