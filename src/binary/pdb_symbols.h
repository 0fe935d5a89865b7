// CodeView symbol records, as cvinfo.h in Microsoft's microsoft-pdb repository defines them.
#pragma once

#include "binary/pdb.h"

enum {
    S_THUNK32 = 0x1102,
    S_LDATA32 = 0x110c,
    S_GDATA32 = 0x110d,
    S_PUB32 = 0x110e,
    S_LPROC32 = 0x110f,
    S_GPROC32 = 0x1110,
    S_SEPCODE = 0x1132,
    S_LPROC32_ID = 0x1146,
    S_GPROC32_ID = 0x1147,
    S_INLINESITE = 0x114d,
    S_INLINESITE_END = 0x114e,
    S_INLINESITE2 = 0x115d,
};

// A module's symbols start with a signature.
enum { PDB_FIRST_SYMBOL = 4 };

struct pdb_record {
    uint16_t kind;
    struct cursor body;
};

static inline struct pdb_record pdb_next_record(struct cursor *in)
{
    struct pdb_record record = {.body = cursor_at(cursor_take(in, cursor_u16(in)), 0)};
    record.kind = cursor_u16(&record.body);
    return record;
}

// Reads one record from a stream. It may borrow from `scratch`.
struct pdb_record pdb_record_at(const struct pdb *pdb, struct msf_stream stream, uint64_t offset,
                                struct buffer *scratch);

// A procedure, a thunk, or a part that was moved out of a procedure.
struct pdb_code {
    uint64_t address, size;
    uint64_t parent_address; // Not 0: it is a part of the procedure there.
    struct span name;
    uint32_t end_record; // The offset of the record that closes it.
};

static inline bool pdb_is_code(uint16_t kind)
{
    return kind == S_GPROC32 || kind == S_LPROC32 || kind == S_GPROC32_ID || kind == S_LPROC32_ID ||
           kind == S_THUNK32 || kind == S_SEPCODE;
}

// The address is 0 when the linker discarded it, and when the record is damaged.
struct pdb_code pdb_read_code(const struct pdb *pdb, struct pdb_record record);

// Adds a module's functions, jumping over all that is inside them. False when it is damaged.
bool pdb_add_module_names(const struct pdb *pdb, const struct pdb_modules *modules, size_t index,
                          struct buffer *scratch, struct name_builder *builder);

// Adds the public symbols to the modules' functions. They have the decorated names, which tell
// overloads apart, and are all that a stripped PDB has.
struct name_table pdb_finish_function_names(const struct pdb *pdb,
                                            const struct pdb_modules *modules,
                                            struct name_builder *builder);

struct name_table pdb_read_variable_names(const struct pdb *pdb, struct name_builder *builder);
