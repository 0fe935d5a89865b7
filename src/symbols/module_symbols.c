#include "symbols/module_symbols.h"

#include "binary/elf_names.h"
#include "symbols/find_local.h"
#include "symbols/search.h"

struct module_names {
    bool is_read;
    struct name_builder builders[2];
    struct name_table tables[2]; // The symbol file's, and the module's exports.
};

struct module_symbols {
    struct symbol_search *search;
    struct symbol_query query;
    struct symbol_file *own;      // The module's file, if it is still the right build.
    struct symbol_file *found[2]; // By need. Each may be `own`, or the other.
    bool own_is_sought, is_sought[2];
    struct symbol_file *mini;
    struct module_names names[2]; // By kind.
    struct interner notes;
    struct arena arena;
};

struct module_symbols *module_symbols_open(struct symbol_search *search, const char *path,
                                           struct span build_id)
{
    struct module_symbols *module = memory_zeroed(1, sizeof *module);
    module->search = search;
    module->query = (struct symbol_query){
        .module_path = arena_text(&module->arena, span_of_text(path)),
        .id = {arena_copy(&module->arena, build_id.data, build_id.size), build_id.size},
        .notes = &module->notes,
    };
    return module;
}

void module_symbols_close(struct module_symbols *module)
{
    if (!module)
        return;
    for (size_t i = 0; i < 4; i++)
        name_builder_free(&module->names[i / 2].builders[i % 2]);
    if (module->found[1] != module->own && module->found[1] != module->found[0])
        symbol_file_close(module->found[1]);
    if (module->found[0] != module->own)
        symbol_file_close(module->found[0]);
    symbol_file_close(module->own);
    symbol_file_close(module->mini);
    interner_free(&module->notes);
    arena_free(&module->arena);
    free(module);
}

static void open_own_file(struct module_symbols *module)
{
    struct error err;
    module->own_is_sought = true;
    module->own = symbol_file_open(module->query.module_path, &err);
    if (module->own && module->query.id.size &&
        !span_equal(module->query.id, module->own->binary.id)) {
        symbol_file_close(module->own);
        module->own = NULL;
    }
    if (module->own)
        symbol_query_describe_elf(&module->query, &module->own->binary.elf);
}

static struct symbol_file *find_file(struct module_symbols *module, enum symbol_need need)
{
    if (module->is_sought[need])
        return module->found[need];
    module->is_sought[need] = true;
    if (!module->own_is_sought)
        open_own_file(module);
    module->query.need = need;
    struct symbol_file *file = module->own;
    if (file && !(need == SYMBOL_NEED_NAMES ? file->binary.has_names : file->binary.has_lines))
        file = NULL;
    if (!file && module->search)
        file = symbol_search_folders(module->search, &module->query);
    return module->found[need] = file ? file : find_on_system(&module->query);
}

void module_symbols_fetch(struct module_symbols *const *modules, size_t count,
                          enum symbol_need need)
{
    for (size_t i = 0; i < count; i++)
        find_file(modules[i], need);
}

static const char *find_name(struct module_symbols *module, enum name_kind kind, uint64_t address,
                             uint64_t *offset)
{
    struct module_names *names = &module->names[kind];
    if (!names->is_read) {
        struct symbol_file *files[] = {find_file(module, SYMBOL_NEED_NAMES), module->own};
        for (size_t i = 0; i < 2; i++)
            if (files[i] && (!i || !files[0]))
                names->tables[i] = elf_read_names(&files[i]->binary.elf, kind, &names->builders[i]);
        names->is_read = true;
    }
    struct name_match match = name_table_find(&names->tables[0], address);
    if (!match.symbol)
        match = name_table_find(&names->tables[1], address);
    if (offset)
        *offset = match.offset;
    return match.symbol;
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
    struct symbol_file *file = find_file(module, SYMBOL_NEED_NAMES);
    return file ? file->path : NULL;
}

void module_symbols_prepare_lines(struct module_symbols *module, const uint64_t *addresses,
                                  size_t count)
{
    (void)module, (void)addresses, (void)count;
}

struct source_frame module_symbols_definition(struct module_symbols *module, uint64_t address)
{
    return (struct source_frame){.symbol = module_symbols_function(module, address, NULL)};
}

size_t module_symbols_frames(struct module_symbols *module, uint64_t address,
                             struct source_frame frames[SOURCE_MAX_FRAMES])
{
    frames[0] = module_symbols_definition(module, address);
    return 1;
}

const char *module_symbols_note(const struct module_symbols *module, size_t index)
{
    return index < module->notes.keys.count ? (const char *)module->notes.keys.items[index].data
                                            : NULL;
}
