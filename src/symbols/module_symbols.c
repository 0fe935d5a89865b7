#include "symbols/module_symbols.h"

#include "os/thread.h"
#include "symbols/line_index.h"
#include "symbols/module_files.h"
#include "symbols/names.h"
#include "symbols/search.h"

#include <stdatomic.h>

enum { MOST_DOWNLOADS = 8 };

// A full table, or else the module's exports and its MiniDebugInfo.
struct name_sources {
    bool are_read;
    size_t count;
    const struct symbol_file *files[2];
    struct names names[2];
};

struct module_symbols {
    struct module_files files;
    struct symbol_file *mini;
    struct name_sources names[NAME_KIND_COUNT];
    struct line_index *lines;
    bool sought_lines;
    struct interner notes;
};

struct module_symbols *module_symbols_open(struct symbol_search *search, const char *path,
                                           struct span build_id)
{
    struct module_symbols *module = memory_zeroed(1, sizeof *module);
    module_files_init(&module->files, search, path, build_id, &module->notes);
    return module;
}

void module_symbols_close(struct module_symbols *module)
{
    if (!module)
        return;
    line_index_close(module->lines);
    for (size_t kind = 0; kind < NAME_KIND_COUNT; kind++)
        for (size_t i = 0; i < module->names[kind].count; i++)
            names_deinit(&module->names[kind].names[i]);
    symbol_file_close(module->mini);
    module_files_deinit(&module->files);
    interner_free(&module->notes);
    free(module);
}

bool module_symbols_has_own_file(struct module_symbols *module, struct error *err)
{
    return module_files_own(&module->files) ||
           error_set(err, "%s", module->files.own_error.message);
}

struct fetching {
    struct module_symbols *const *modules;
    size_t count;
    enum symbol_need need;
    atomic_size_t next;
};

static void fetch_some(void *context)
{
    struct fetching *fetching = context;
    for (size_t i; (i = fetching->next++) < fetching->count;)
        module_files_find(&fetching->modules[i]->files, fetching->need);
}

void module_symbols_fetch(struct module_symbols *const *modules, size_t count,
                          enum symbol_need need)
{
    size_t downloads = 0;
    for (size_t i = 0; i < count; i++) {
        struct module_files *files = &modules[i]->files;
        downloads += !module_files_find_locally(files, need) && files->search &&
                     files->search->servers.count;
    }
    // Downloads wait on the network, so they get more threads than there are cores.
    struct fetching fetching = {modules, count, need, 0};
    struct os_thread *threads[MOST_DOWNLOADS] = {};
    for (size_t i = 1; i < min_u64(downloads, MOST_DOWNLOADS); i++)
        threads[i] = os_thread_start(fetch_some, &fetching);
    fetch_some(&fetching);
    for (size_t i = 1; i < MOST_DOWNLOADS; i++)
        if (threads[i])
            os_thread_join(threads[i]);
}

static void add_names(struct module_symbols *module, enum name_kind kind,
                      const struct symbol_file *file)
{
    struct name_sources *sources = &module->names[kind];
    if (file) {
        sources->files[sources->count] = file;
        names_init(&sources->names[sources->count++], file, kind, &module->notes);
    }
}

static const struct name_sources *read_names(struct module_symbols *module, enum name_kind kind)
{
    struct name_sources *sources = &module->names[kind];
    if (sources->are_read)
        return sources;
    sources->are_read = true;
    const struct symbol_file *full = module_files_find(&module->files, SYMBOL_NEED_NAMES);
    const struct symbol_file *own = module_files_own(&module->files);
    add_names(module, kind, full ? full : own);
    if (!full && own && kind == NAME_FUNCTIONS) {
        struct error err;
        module->mini = symbol_file_of_mini_debug_info(own->path, &own->binary.elf, &err);
        if (err.message[0])
            symbol_note(&module->notes, "%s", err.message);
        add_names(module, kind, module->mini);
    }
    return sources;
}

static const char *find_name(struct module_symbols *module, enum name_kind kind, uint64_t address,
                             uint64_t *offset)
{
    const struct name_sources *sources = read_names(module, kind);
    struct name_match best = {};
    for (size_t i = 0; i < sources->count; i++) {
        struct name_match match =
            name_table_find(&sources->names[i].table,
                            module_files_address_in(&module->files, sources->files[i], address));
        if (match.symbol && (!best.symbol || match.offset < best.offset))
            best = match;
    }
    if (offset)
        *offset = best.offset;
    return best.symbol;
}

const char *module_symbols_function(struct module_symbols *module, uint64_t address,
                                    uint64_t *offset)
{
    return find_name(module, NAME_FUNCTIONS, address, offset);
}

const char *module_symbols_variable(struct module_symbols *module, uint64_t address,
                                    uint64_t *offset)
{
    return find_name(module, NAME_VARIABLES, address, offset);
}

const char *module_symbols_origin(struct module_symbols *module)
{
    const struct symbol_file *full = module_files_find(&module->files, SYMBOL_NEED_NAMES);
    if (full)
        return full == module->files.own ? "symbol table" : full->path;
    read_names(module, NAME_FUNCTIONS);
    return module->mini ? "MiniDebugInfo" : nullptr;
}

// Null when the module has no lines.
static const struct symbol_file *open_lines(struct module_symbols *module)
{
    struct module_files *files = &module->files;
    const struct symbol_file *file = module_files_find(files, SYMBOL_NEED_LINES);
    if (module->sought_lines)
        return file;
    module->sought_lines = true;
    if (file)
        module->lines = line_index_open(file, files->search, &files->query);
    else if (files->own || files->found[SYMBOL_NEED_NAMES])
        symbol_note(&module->notes,
                    "No files and lines were found for %s. Build it with -g, or give a folder with "
                    "its debug information to --symbols",
                    path_last_part(files->query.module_path));
    return file;
}

void module_symbols_prepare_lines(struct module_symbols *module, const uint64_t *addresses,
                                  size_t count)
{
    read_names(module, NAME_FUNCTIONS);
    const struct symbol_file *file = open_lines(module);
    if (!file || !count)
        return;
    uint64_t *in_file = memory_resize(nullptr, count, sizeof *in_file);
    for (size_t i = 0; i < count; i++)
        in_file[i] = module_files_address_in(&module->files, file, addresses[i]);
    line_index_prepare(module->lines, in_file, count);
    free(in_file);
}

// Also turns `address` into the one that the table uses.
static struct line_table table_for(struct module_symbols *module, uint64_t *address)
{
    const struct symbol_file *file = open_lines(module);
    if (!file)
        return (struct line_table){{}, {}};
    *address = module_files_address_in(&module->files, file, *address);
    return line_index_table(module->lines, *address);
}

struct source_frame module_symbols_definition(struct module_symbols *module, uint64_t address)
{
    const char *symbol = module_symbols_function(module, address, nullptr);
    struct line_table table = table_for(module, &address);
    struct source_frame frame = line_table_definition(table, address);
    frame.symbol = symbol ? symbol : frame.symbol;
    return frame;
}

size_t module_symbols_frames(struct module_symbols *module, uint64_t address,
                             struct source_frame frames[SOURCE_MAX_FRAMES])
{
    // The symbol table tells a compiler's copies of a function apart, and so matches reports.
    const char *symbol = module_symbols_function(module, address, nullptr);
    struct line_table table = table_for(module, &address);
    size_t count = line_table_frames(table, address, frames);
    if (symbol)
        frames[count - 1].symbol = symbol;
    return count;
}

const char *module_symbols_note(const struct module_symbols *module, size_t index)
{
    return index < module->notes.keys.count ? (const char *)module->notes.keys.items[index].data
                                            : nullptr;
}
