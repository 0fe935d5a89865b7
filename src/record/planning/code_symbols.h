// The symbols that name a module's code, whatever its format.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

enum code_symbol_kind {
    SYMBOL_FUNCTION,
    SYMBOL_RESOLVER, // The function that chooses what the name stands for.
    SYMBOL_LABEL,    // It has no type, and so may be data.
};

struct code_symbol {
    uint32_t address, size; // In the image.
    uint32_t parent;        // The function that it may name a part of, or zero.
    const char *name;
    enum code_symbol_kind kind;
    bool is_exported, is_weak, is_local, wraps_import;
    bool is_ordinal; // Its name is "#NUMBER", by which it can be imported but is not known.
};

struct name_pair {
    const char *name, *other;
};

struct code_symbols {
    VEC(struct code_symbol) defined; // In rising order of address.
    VEC(struct name_pair) imported;  // With the library, or "".
    VEC(struct name_pair) forwarded; // Exports that stand for another library's.
    struct arena arena;              // For names that are not in the file.
};
