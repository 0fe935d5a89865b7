// The names in one file, of any format.
#pragma once

#include "base/table.h"
#include "symbols/cache.h"
#include "symbols/symbol_file.h"

// Zeroed, it holds no names.
struct names {
    struct name_table table;
    struct name_builder builder;
    struct cache_entry cached;
};

// Borrows from `file`. Reads no line table. What is damaged is left out, with a note.
void names_init(struct names *names, const struct symbol_file *file, enum name_kind kind,
                struct interner *notes);
void names_deinit(struct names *names);
