// The symbol table that was stripped from a binary, or its PDB, if this machine has it.
#pragma once

#include "symbols/symbol_file.h"

struct debug_file {
    struct symbol_file *file; // Null when there is none.
    const char *origin;       // Where the names came from, in words. Lives as long as `file`.
    bool lacks_exports;       // MiniDebugInfo holds only what .dynsym does not.
};

// Looks by build id, then by debug link, then for MiniDebugInfo. It contacts no server, and passes
// over files of other builds. `path` is where it lives. End with symbol_file_close(found.file).
struct debug_file debug_file_find(const struct binary *binary, const char *path);
