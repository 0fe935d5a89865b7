#include "symbols/names.h"

#include "binary/elf_names.h"
#include "binary/pdb_symbols.h"
#include "binary/strings.h"
#include "os/thread.h"
#include "symbols/query.h"

#include <stdatomic.h>

// An entry holds the number of names, their entries, and then their strings.
#define KIND "names"
enum { FORMAT = 1 };

static bool load(struct names *names, struct span key)
{
    if (!cache_get(KIND, key, &names->cached))
        return false;
    struct cursor in = cursor_at(names->cached.contents, 0);
    uint64_t count = min_u64(cursor_u64(&in), UINT32_MAX);
    const void *entries = cursor_take(&in, count * sizeof(struct name_entry)).data;
    struct span strings = strings_terminated(cursor_take(&in, cursor_left(&in)));
    if (!in.failed)
        names->table = (struct name_table){entries, count, strings};
    return !in.failed;
}

static void save(const struct name_table *table, struct span key)
{
    struct cache_draft draft;
    struct error unused;
    uint64_t count = table->count;
    if (!count || !cache_draft_open(&draft, KIND, key, &unused))
        return;
    fwrite(&count, sizeof count, 1, draft.file);
    fwrite(table->entries, sizeof *table->entries, count, draft.file);
    fwrite(table->strings.data, 1, table->strings.size, draft.file);
    cache_draft_commit(&draft);
}

struct pdb_reading {
    const struct pdb *pdb;
    struct pdb_modules modules;
    struct {
        alignas(64) struct name_builder builder;
        struct buffer scratch;
    } workers[OS_MAX_WORKERS];
    atomic_bool damaged;
};

static void read_module(void *context, size_t index, size_t worker)
{
    struct pdb_reading *reading = context;
    if (!pdb_add_module_names(reading->pdb, &reading->modules, index,
                              &reading->workers[worker].scratch, &reading->workers[worker].builder))
        reading->damaged = true;
}

static bool read_pdb_functions(struct names *names, const struct pdb *pdb, struct error *err)
{
    struct pdb_reading reading = {.pdb = pdb};
    bool intact = pdb_modules_init(&reading.modules, pdb, err);
    os_parallel_for(reading.modules.list.count, read_module, &reading);
    for (size_t i = 0; i < OS_MAX_WORKERS; i++) {
        name_builder_append(&names->builder, &reading.workers[i].builder);
        name_builder_free(&reading.workers[i].builder);
        vec_free(&reading.workers[i].scratch);
    }
    names->table = pdb_finish_function_names(pdb, &reading.modules, &names->builder);
    pdb_modules_deinit(&reading.modules);
    return reading.damaged ? error_set(err, "some of its symbols cannot be read") : intact;
}

// A PDB's functions are spread over the whole file. Other tables are read faster than a cache.
static void find_pdb_functions(struct names *names, const struct symbol_file *file,
                               struct interner *notes)
{
    struct buffer key = symbol_file_cache_key(file, FORMAT);
    struct error err;
    if (!load(names, buffer_view(&key))) {
        if (read_pdb_functions(names, &file->binary.pdb, &err) || symbol_blame_damage(&err, file))
            save(&names->table, buffer_view(&key));
        else
            symbol_note(notes, "%s", err.message);
    }
    vec_free(&key);
}

void names_init(struct names *names, const struct symbol_file *file, enum name_kind kind,
                struct interner *notes)
{
    const struct binary *binary = &file->binary;
    *names = (struct names){};
    if (binary->format == BINARY_ELF)
        names->table = elf_read_names(&binary->elf, kind, &names->builder);
    else if (binary->format == BINARY_PE)
        names->table = pe_read_names(&binary->pe, kind, &names->builder);
    else if (binary->format == BINARY_MAP)
        names->table = delphi_map_read_names(&binary->map, kind, &names->builder);
    else if (kind == NAME_VARIABLES)
        names->table = pdb_read_variable_names(&binary->pdb, &names->builder);
    else
        find_pdb_functions(names, file, notes);
}

void names_deinit(struct names *names)
{
    name_builder_free(&names->builder);
    cache_release(&names->cached);
}
