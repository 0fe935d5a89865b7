// Sections that hold debug information, and those that say where it went.
#pragma once

#include "binary/binary.h"
#include "binary/dwarf.h"

enum debug_packing { DEBUG_PLAIN, DEBUG_ZLIB, DEBUG_ZSTD, DEBUG_UNKNOWN_PACKING };

struct debug_section {
    enum debug_packing packing;
    struct span stored;
    uint64_t size; // Once unpacked. 0 when there is no such section.
};

// The names of a split file's sections end with ".dwo".
struct debug_section debug_section_find(const struct binary *binary, enum dwarf_section id,
                                        bool is_split);

// Fills `section.size` bytes. False when the section is damaged.
bool debug_section_unpack(struct debug_section section, uint8_t *out);

struct debug_link {
    const char *name; // Null when there is no link.
    uint32_t crc;
};

struct debug_link debug_link_read(struct span section); // .gnu_debuglink
uint32_t debug_link_crc(struct span file);

// The file in which dwz put what several files have in common.
struct debug_supplement {
    const char *path; // Null when there is none.
    struct span id;
    bool is_this_file; // DWARF 5 keeps a supplement's own id here, in place of a build id.
};

struct debug_supplement debug_supplement_of(const struct binary *binary);

// Unpacks MiniDebugInfo: an ELF file with the function symbols that .dynsym lacks. Leaves `out`
// empty when there is none.
bool debug_unpack_mini(const struct elf *elf, struct buffer *out, struct error *err);
