// Which files hold a module's names and lines.
#pragma once

#include "symbols/query.h"

struct module_files {
    struct symbol_search *search; // May be null.
    struct symbol_query query;
    struct symbol_file *own; // The module's file, if it is still the right build.
    struct error own_error;  // Otherwise, why not.
    struct symbol_file *found[SYMBOL_NEED_COUNT]; // Each may be null, `own` or the other.
    bool sought_own, sought_locally[SYMBOL_NEED_COUNT], sought_on_servers[SYMBOL_NEED_COUNT];
    struct arena arena;
};

void module_files_init(struct module_files *files, struct symbol_search *search, const char *path,
                       struct span id, struct interner *notes);
void module_files_deinit(struct module_files *files);

// Each gives null when there is no such file.
const struct symbol_file *module_files_own(struct module_files *files);
const struct symbol_file *module_files_find_locally(struct module_files *files,
                                                    enum symbol_need need);

// Also asks the servers. Once the local search is done, threads may do this for several modules.
const struct symbol_file *module_files_find(struct module_files *files, enum symbol_need need);

// From an address in the module to the one that `file`, which is one of the above, uses for it.
uint64_t module_files_address_in(const struct module_files *files, const struct symbol_file *file,
                                 uint64_t address);
