// What the loader does with a PE file: imports, exports and base relocations.
#pragma once

#include "binary/pe.h"

struct pe_import {
    const char *library;
    const char *name; // Null when it is imported by ordinal.
    uint16_t ordinal;
    uint32_t slot_rva;
};

// Those that are loaded on first use too.
typedef void pe_import_visitor(void *context, const struct pe_import *import);
void pe_visit_imports(const struct pe *pe, pe_import_visitor *visit, void *context);

struct pe_export {
    const char *name;      // Null for the visit by ordinal, which every export gets.
    const char *forwarder; // "LIBRARY.NAME", or null.
    uint32_t ordinal, rva;
};

typedef void pe_export_visitor(void *context, const struct pe_export *export);
void pe_visit_exports(const struct pe *pe, pe_export_visitor *visit, void *context);

// Visits the place of each word that holds an address in the image.
typedef void pe_place_visitor(void *context, uint32_t rva);
void pe_visit_relocations(const struct pe *pe, pe_place_visitor *visit, void *context);

static inline size_t pe_word_size(const struct pe *pe)
{
    return pe->machine == PE_MACHINE_386 ? 4 : 8;
}
