// What is known about a symbol file that is wanted, and the one test that every candidate must
// pass.
#pragma once

#include "base/table.h"
#include "binary/debug_section.h"
#include "symbols/module_symbols.h"
#include "symbols/symbol_file.h"

struct symbol_query {
    enum symbol_need need;
    const char *module_path;
    struct span id;
    struct span code_id;  // What a recording holds in place of a missing id.
    const char *pdb_path; // Null unless the module is one for Windows.
    // The next three tell builds apart when there is no id. They need the module's own file.
    struct debug_link link;
    const struct binary *own;
    const struct pe *program; // Null unless the module is one for Windows.
    struct interner *notes;
};

// Adds what the module's own file tells.
void symbol_query_describe(struct symbol_query *query, const struct binary *binary);

// Leaves a note when the file is of another build, or is cut short. Ties a map to its program.
bool symbol_query_is_same_build(const struct symbol_query *query, struct symbol_file *file);

bool symbol_file_meets(const struct symbol_file *file, enum symbol_need need);

// Opens the file at `path` if there is one, of the right build, with what is needed. Else null.
struct symbol_file *symbol_query_try(const struct symbol_query *query, const char *path);

void symbol_note(struct interner *notes, const char *format, ...) PRINTF_LIKE(2, 3);

// Makes a reader's message into one that names the file, and gives false. A damaged download is
// dropped from the cache.
bool symbol_blame_damage(struct error *err, const struct symbol_file *file);

char *symbol_id_text(struct arena *owner, struct span id); // In hexadecimal.

// The last part of a path of either system.
const char *path_last_part(const char *path);
const char *path_with_suffix(struct arena *owner, const char *path, const char *suffix);
char *path_folder(struct arena *owner, const char *path);
const char *path_join(struct arena *owner, const char *folder,
                      const char *path); // Unless absolute.
