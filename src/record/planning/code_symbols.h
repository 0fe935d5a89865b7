// The symbols that name a module's code, whatever its format.
#pragma once

#include "base/vec.h"

enum code_symbol_kind {
    SYMBOL_FUNCTION,
    SYMBOL_RESOLVER, // The function that chooses what the name stands for.
    SYMBOL_LABEL,    // It has no type, and so may be data.
};

struct code_symbol {
    uint32_t address, size; // In the image.
    const char *name;
    enum code_symbol_kind kind;
    bool is_exported, is_weak, is_local;
};

struct code_symbols {
    VEC(struct code_symbol) defined; // In rising order of address.
    VEC(const char *) imported;
};
