// A binary together with its patch plan: all that the recorder needs to know about one file.
#pragma once

#include "arch/patch.h"
#include "base/error.h"

// The export by which a PE module's exception handlers are found.
#define PLANNED_HANDLER "#handler"

struct planned_function {
    uint64_t address;     // As linked.
    const char *symbol;   // Mangled; "" when there is none.
    const char *left_out; // Why it cannot be PATCH_FULL; null when it can.
    bool no_profile;      // It is in the section .noprof.
    bool is_thunk;        // All that it does is jump to an import.
};

struct planned_segment {
    uint64_t address, size, file_offset;
};

struct planned_module {
    const struct plan *plan;
    struct span bytes; // The whole file.
    struct span build_id;
    const char *symbols;                                // Where names came from, in words.
    const char *interpreter;                            // Null when there is none.
    uint64_t start_address, end_address, entry_address; // Of all that is loaded, as linked.
    const struct planned_segment *code_segments;
    size_t code_segment_count;
    // In rising order of address. Cold parts belong to their parent, and PLT stubs are not listed.
    uint32_t function_count;
    // Not null: why nothing of it may be patched, and what to do (Go, text relocations).
    const char *refusal;
    bool is_managed; // A .NET assembly.
    bool is_pe, is_32_bit;
    bool uses_gs; // It addresses memory through GS, or sets its base.
};

// Reads the file at `open_path`, which may be under /proc, and plans it or finds its plan in the
// cache. `path` is its real name. Fails for anything but an x86 ELF or PE file, naming what it is.
struct planned_module *planned_module_open(const char *open_path, const char *path, struct error *);
void planned_module_close(struct planned_module *module);

struct planned_function planned_module_function(const struct planned_module *, uint32_t index);

// The names of the functions that it takes from other modules.
size_t planned_module_import_count(const struct planned_module *module);
const char *planned_module_import(const struct planned_module *module, size_t index);

// The library that a PE file names for an import; "" for ELF. By ordinal, the name is "#NUMBER".
const char *planned_module_import_library(const struct planned_module *module, size_t index);

// "LIBRARY.NAME" when a PE file's export stands for another library's, and otherwise null.
const char *planned_module_find_forwarder(const struct planned_module *module, const char *name);

// Visits each function that an exported name can lead to: every version of it, and every variant
// that an ifunc resolver can choose. Such a variant has the exported name as its symbol.
void planned_module_find_export(const struct planned_module *module, const char *name,
                                void (*visit)(void *context, uint32_t function), void *context);

// Makes `modes` one that can be built: lowers those that the plan does not allow, and then raises
// to PATCH_BORROWED what the rest reach by direct tail jumps, unless it is set in `untouchable`.
void planned_module_settle_modes(const struct planned_module *module, const bool *untouchable,
                                 uint8_t *modes);

// Appends the unwind data of a 64-bit PE file's trampolines, to be put at `address`, which is less
// than 4 GB above them. It starts with a function table, relative to the trampolines' start, whose
// count is returned. Its size does not depend on `address`.
uint32_t planned_module_unwind_table(const struct planned_module *module, uint64_t load_bias,
                                     const struct patch *patch, uint64_t address,
                                     struct buffer *out);
