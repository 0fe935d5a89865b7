// Names, files and lines for the addresses of one module, from wherever they can be found: the
// module itself, separate symbol files, the user's folders or symbol servers. Nothing is read until
// a question needs it, and a file from another build is never used. Addresses are as linked.
// Everything that is returned lives until the module is closed. Use by one thread at a time.
#pragma once

#include "base/error.h"
#include "base/span.h"
#include "binary/source_frame.h"

struct symbol_search_options {
    const char *const *folders; // From --symbols; each may also be one file.
    size_t folder_count;
    bool use_servers; // Those in DEBUGINFOD_URLS and _NT_SYMBOL_PATH, if there are any.
};

// What the modules of one recording share. Fails when a folder does not exist.
struct symbol_search *symbol_search_new(struct symbol_search_options options, struct error *err);
void symbol_search_free(struct symbol_search *search); // After its modules are closed.

// Cannot fail: the file may be gone, rebuilt or on another machine. With an empty `build_id`, the
// file at `path` says which build is meant. With no `search`, only this machine's usual places are
// tried.
struct module_symbols *module_symbols_open(struct symbol_search *search, const char *path,
                                           struct span build_id);
void module_symbols_close(struct module_symbols *module);

// Whether the file at the module's own path can be read, and is the right build.
bool module_symbols_has_own_file(struct module_symbols *module, struct error *err);

enum symbol_need { SYMBOL_NEED_NAMES, SYMBOL_NEED_LINES, SYMBOL_NEED_COUNT };

// Optional. Finds the files of several modules at once, so that downloads run side by side.
void module_symbols_fetch(struct module_symbols *const *modules, size_t count,
                          enum symbol_need need);

// The mangled symbol of the function, or of the variable, that holds the address; null when there
// is none. `offset`, which may be null, gets the distance from its start. No line table is read.
const char *module_symbols_function(struct module_symbols *, uint64_t address, uint64_t *offset);
const char *module_symbols_variable(struct module_symbols *, uint64_t address, uint64_t *offset);

// Where function names come from, in words; null when there are at most exports.
const char *module_symbols_origin(struct module_symbols *module);

// Optional. Reads the lines of many addresses at once, on all cores. After it, any number of
// threads may ask about those addresses.
void module_symbols_prepare_lines(struct module_symbols *module, const uint64_t *addresses,
                                  size_t count);

// Where the function that holds the address begins. `file` is null when that is not known.
struct source_frame module_symbols_definition(struct module_symbols *module, uint64_t address);

// The inlined calls at the address, innermost first, and then the function that holds them.
// Gives how many frames it wrote, which is at least 1.
size_t module_symbols_frames(struct module_symbols *module, uint64_t address,
                             struct source_frame frames[SOURCE_MAX_FRAMES]);

// Sentences for the user, so far, about wrong, damaged and missing files and failing servers.
// Null past the last.
const char *module_symbols_note(const struct module_symbols *module, size_t index);
