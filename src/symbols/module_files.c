#include "symbols/module_files.h"

#include "binary/code_id.h"
#include "symbols/search.h"

#include <ctype.h>

// Where 64-bit programs and libraries are linked unless told otherwise.
#define USUAL_PROGRAM_BASE UINT64_C(0x140000000)
#define USUAL_LIBRARY_BASE UINT64_C(0x180000000)

// For a module whose file is gone. Null unless its name is that of a Windows module.
static const char *likely_pdb_name(struct arena *owner, const char *path)
{
    const char *name = path_last_part(path);
    const char *dot = strrchr(name, '.');
    char *suffix = arena_printf(owner, "%s.", dot ? dot : "?");
    for (char *at = suffix; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (!strstr(".exe.dll.pyd.sys.ocx.", suffix))
        return nullptr;
    return path_with_suffix(owner, name, ".pdb");
}

void module_files_init(struct module_files *files, struct symbol_search *search, const char *path,
                       struct span id, struct interner *notes)
{
    *files = (struct module_files){.search = search};
    files->query = (struct symbol_query){
        .module_path = arena_text(&files->arena, span_of_text(path)),
        .pdb_path = likely_pdb_name(&files->arena, path),
        .notes = notes,
    };
    id.data = arena_copy(&files->arena, id.data, id.size);
    *(is_code_id(id) ? &files->query.code_id : &files->query.id) = id;
}

void module_files_deinit(struct module_files *files)
{
    struct symbol_file *names = files->found[SYMBOL_NEED_NAMES];
    struct symbol_file *lines = files->found[SYMBOL_NEED_LINES];
    if (lines != files->own && lines != names)
        symbol_file_close(lines);
    if (names != files->own)
        symbol_file_close(names);
    symbol_file_close(files->own);
    arena_free(&files->arena);
}

static bool is_recorded_build(const struct module_files *files, const struct symbol_file *file)
{
    struct span id = files->query.id.size ? files->query.id : files->query.code_id;
    return !id.size || binary_is_build(&file->binary, id);
}

const struct symbol_file *module_files_own(struct module_files *files)
{
    if (files->sought_own)
        return files->own;
    files->sought_own = true;
    const char *path = files->query.module_path;
    struct symbol_file *file = symbol_file_open(path, &files->own_error);
    if (file && file->binary.format == BINARY_MAP) {
        error_set(&files->own_error, "%s is a map: name the program that it lies beside", path);
        symbol_file_close(file);
        return nullptr;
    }
    if (file && !is_recorded_build(files, file)) {
        error_set(&files->own_error,
                  "%s is another build than the one that was recorded, so it was not used", path);
        symbol_file_close(file);
        return nullptr;
    }
    if (file)
        symbol_query_describe(&files->query, &file->binary);
    if (file && file->binary.cut_short)
        symbol_note(files->query.notes, "%s is cut short or damaged", path);
    return files->own = file;
}

static struct symbol_file *if_useful(struct symbol_file *file, enum symbol_need need)
{
    return file && symbol_file_meets(file, need) ? file : nullptr;
}

const struct symbol_file *module_files_find_locally(struct module_files *files,
                                                    enum symbol_need need)
{
    if (files->sought_locally[need])
        return files->found[need];
    files->sought_locally[need] = true;
    module_files_own(files);
    files->query.need = need;
    struct symbol_file *file = if_useful(files->own, need);
    if (!file)
        file = if_useful(files->found[!need], need);
    return files->found[need] = file ? file : symbol_search_locally(files->search, &files->query);
}

const struct symbol_file *module_files_find(struct module_files *files, enum symbol_need need)
{
    if (module_files_find_locally(files, need) || files->sought_on_servers[need])
        return files->found[need];
    files->sought_on_servers[need] = true;
    files->query.need = need;
    // A server has one file for both needs, so it is not asked twice.
    files->found[need] = files->sought_on_servers[!need]
                             ? if_useful(files->found[!need], need)
                             : symbol_search_servers(files->search, &files->query);
    if (!files->found[need] && !files->own)
        symbol_note(files->query.notes, "%s. Give a folder with its symbols to --symbols",
                    files->own_error.message);
    return files->found[need];
}

// Windows tools take both addresses as linked and their distances from the image base.
uint64_t module_files_address_in(const struct module_files *files, const struct symbol_file *file,
                                 uint64_t address)
{
    const struct binary *binary = &file->binary;
    if (binary->format == BINARY_ELF)
        return address;
    if (binary->format != BINARY_PDB) {
        const struct pe *pe = binary->format == BINARY_PE ? &binary->pe : binary->map.program;
        return address < pe->image_base ? address + pe->image_base : address;
    }
    uint64_t base = address >= USUAL_LIBRARY_BASE ? USUAL_LIBRARY_BASE : USUAL_PROGRAM_BASE;
    if (files->own && files->own->binary.format == BINARY_PE)
        base = files->own->binary.pe.image_base;
    return pdb_symbol_address(&binary->pdb, address >= base ? address - base : address);
}
