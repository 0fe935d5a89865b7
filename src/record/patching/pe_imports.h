// Follows a PE file's imports to the functions that do the work: through API sets, forwarders and
// thunks. A name alone would not do, since many of Windows' libraries export the same ones.
#pragma once

#include "record/patching/module.h"

struct pe_imports {
    VEC(struct module *) libraries;
    VEC(struct resolved_imports {
        const struct module *importer;
        size_t library_count; // When it was resolved.
        VEC(struct resolved_import {
            const struct module *library;
            uint32_t function;
        })
        functions;
    })
    importers;
};

// Visits the functions of `library` that `importer` imports. Both are among the libraries.
void pe_imports_visit(struct pe_imports *imports, const struct module *importer,
                      const struct module *library, void (*visit)(void *context, uint32_t function),
                      void *context);

void pe_imports_deinit(struct pe_imports *imports);
