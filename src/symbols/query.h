// What is known about a symbol file that is wanted, and the one test that every candidate must
// pass.
#pragma once

#include "base/table.h"
#include "binary/elf_debug.h"
#include "symbols/module_symbols.h"
#include "symbols/symbol_file.h"

struct symbol_query {
    enum symbol_need need;
    const char *module_path;
    struct span id;
    // The next two tell builds apart when there is no id. They need the module's own file.
    struct elf_debug_link link;
    struct span code;
    struct interner *notes;
};

// Adds what the module's own file tells.
void symbol_query_describe_elf(struct symbol_query *query, const struct elf *elf);

// Takes over `file`, and gives it back when it is of the right build and has what is needed.
// Otherwise gives NULL, with a note if the file is wrong or damaged.
struct symbol_file *symbol_query_judge(const struct symbol_query *query, struct symbol_file *file);

// Likewise for the file at `path`, which need not exist.
struct symbol_file *symbol_query_try(const struct symbol_query *query, const char *path);

void symbol_note(struct interner *notes, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

char *symbol_id_text(struct arena *owner, struct span id); // In hexadecimal.

// The last part of a path of either system.
const char *path_last_part(const char *path);
char *path_folder(struct arena *owner, const char *path);
