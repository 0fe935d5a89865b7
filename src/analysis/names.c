// Names and source places of functions and wait objects. Demangling and symbol files are slow, so
// each is worked out only when it is asked for.
#include "analysis/engine.h"
#include "symbols/demangle.h"
#include "symbols/module_symbols.h"

#include <inttypes.h>

static struct module_symbols *symbols_of(struct analysis *analysis, uint32_t number)
{
    const struct profile_module *module = &analysis->profile->modules.items[number];
    if (!analysis->symbols[number])
        analysis->symbols[number] =
            module_symbols_open(analysis->search, module->path, module->build_id);
    return analysis->symbols[number];
}

void analysis_close_symbols(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->profile->modules.count; i++)
        if (analysis->symbols[i])
            module_symbols_close(analysis->symbols[i]);
    if (analysis->search)
        symbol_search_free(analysis->search);
}

void analysis_each_symbol_note(const struct analysis *analysis,
                               void (*visit)(void *context, const char *note), void *context)
{
    for (size_t i = 0; i < analysis->profile->modules.count; i++) {
        const char *note;
        for (size_t n = 0;
             analysis->symbols[i] && (note = module_symbols_note(analysis->symbols[i], n)); n++)
            visit(context, note);
    }
}

// Finds the files of these functions' modules side by side.
static void fetch_symbols(struct analysis *analysis, const uint32_t *functions, size_t count,
                          enum symbol_need need)
{
    bool *is_listed = memory_zeroed(analysis->profile->modules.count, sizeof *is_listed);
    VEC(struct module_symbols *) modules = {};
    for (size_t i = 0; i < count; i++) {
        uint32_t module = analysis->functions.items[functions[i]].module;
        if (module && !is_listed[module])
            vec_push(&modules, symbols_of(analysis, module));
        is_listed[module] = true;
    }
    if (modules.count)
        module_symbols_fetch(modules.items, modules.count, need);
    vec_free(&modules);
    free(is_listed);
}

static void seek_missing_names(struct analysis *analysis)
{
    VEC(uint32_t) unnamed = {};
    for (uint32_t i = FUNCTION_FIRST_REAL; i < analysis->functions.count; i++)
        if (!*analysis->functions.items[i].symbol && analysis->functions.items[i].module)
            vec_push(&unnamed, i);
    fetch_symbols(analysis, unnamed.items, unnamed.count, SYMBOL_NEED_NAMES);
    vec_each (number, &unnamed) {
        struct function *function = &analysis->functions.items[*number];
        uint64_t offset = 0;
        const char *symbol = module_symbols_function(symbols_of(analysis, function->module),
                                                     function->address, &offset);
        if (symbol && offset == 0)
            function->symbol = symbol;
    }
    vec_free(&unnamed);
    analysis->has_sought_names = true;
}

bool analysis_function_is_unnamed(struct analysis *analysis, uint32_t function)
{
    if (function < FUNCTION_FIRST_REAL || *analysis->functions.items[function].symbol)
        return false;
    if (!analysis->has_sought_names)
        seek_missing_names(analysis);
    return !*analysis->functions.items[function].symbol;
}

const char *name_of_address(struct arena *owner, const struct profile_module *module,
                            uint64_t address, const char *symbol)
{
    return *symbol ? demangle(owner, symbol)
                   : arena_printf(owner, "%s+0x%" PRIx64, module->name, address);
}

const char *analysis_function_name(struct analysis *analysis, uint32_t function)
{
    struct function_names *names = &analysis->names[function];
    if (!names->full) {
        const struct function *known = &analysis->functions.items[function];
        const char *symbol = analysis_function_is_unnamed(analysis, function) ? "" : known->symbol;
        names->full =
            name_of_address(&analysis->arena, &analysis->profile->modules.items[known->module],
                            known->address, symbol);
    }
    return names->full;
}

const char *analysis_function_short_name(struct analysis *analysis, uint32_t function)
{
    struct function_names *names = &analysis->names[function];
    if (names->brief)
        return names->brief;
    if (function < FUNCTION_FIRST_REAL || analysis_function_is_unnamed(analysis, function))
        return analysis_function_name(analysis, function);
    return names->brief =
               demangle_short(&analysis->arena, analysis->functions.items[function].symbol);
}

const char *analysis_function_module_name(const struct analysis *analysis, uint32_t function)
{
    return analysis->profile->modules.items[analysis->functions.items[function].module].name;
}

struct source_place analysis_function_source(struct analysis *analysis, uint32_t function)
{
    const struct function *known = &analysis->functions.items[function];
    struct source_frame frame = {};
    if (known->module)
        frame = module_symbols_definition(symbols_of(analysis, known->module), known->address);
    return frame.file ? (struct source_place){frame.file, frame.line}
                      : (struct source_place){"", 0};
}

void analysis_prepare_sources(struct analysis *analysis, const uint32_t *functions, size_t count)
{
    fetch_symbols(analysis, functions, count, SYMBOL_NEED_LINES);
    size_t module_count = analysis->profile->modules.count;
    VEC(uint64_t) *addresses = memory_zeroed(module_count, sizeof *addresses);
    for (size_t i = 0; i < count; i++) {
        const struct function *function = &analysis->functions.items[functions[i]];
        vec_push(&addresses[function->module], function->address);
    }
    for (uint32_t module = 0; module < module_count; module++) {
        if (module && addresses[module].count)
            module_symbols_prepare_lines(symbols_of(analysis, module), addresses[module].items,
                                         addresses[module].count);
        vec_free(&addresses[module]);
    }
    free(addresses);
}

// Standard libraries end up in the program's own module through templates and static linking.
static bool is_standard_library_name(const char *name)
{
    static const char *const prefixes[] = {
        "__",    "std::", "<std::",   "core::", "<core::", "alloc::", "<alloc::", "boost::",
        "core.", "std.",  "pthread_", "sem_",   "futex_",  "GOMP_",   "gomp_",    "weft_",
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

uint32_t analysis_own_function(struct analysis *analysis, uint32_t path)
{
    enum { FRAMES_TO_TRY = 64 };
    const struct profile *profile = analysis->profile;
    const struct profile_path *frame = &profile->paths.items[path];
    uint32_t innermost = analysis->function_of[frame->function];
    for (int tried = 0; frame->function && tried < FRAMES_TO_TRY; tried++) {
        uint32_t function = analysis->function_of[frame->function];
        if (!profile->modules.items[analysis->functions.items[function].module].is_system &&
            !is_standard_library_name(analysis_function_short_name(analysis, function)))
            return function;
        frame = &profile->paths.items[frame->parent];
    }
    return innermost;
}

static const char *data_symbol_name(struct arena *owner, const char *symbol)
{
    const char *offset = strrchr(symbol, '+');
    if (!offset || strncmp(offset, "+0x", 3) != 0)
        return demangle(owner, symbol);
    const char *variable = arena_printf(owner, "%.*s", (int)(offset - symbol), symbol);
    return arena_printf(owner, "%s%s", demangle(owner, variable), offset);
}

const char *analysis_object_name(struct analysis *analysis, struct arena *owner, uint32_t object,
                                 uint32_t waiter_path)
{
    const struct profile_object *known = &analysis->profile->objects.items[object];
    if (*known->name)
        return known->name;
    if (*known->symbol)
        return data_symbol_name(owner, known->symbol);
    const char *what =
        known->address ? arena_printf(owner, "0x%" PRIx64, known->address) : known->kind;
    uint32_t waiter = analysis_own_function(analysis, waiter_path);
    if (waiter == FUNCTION_OUTSIDE)
        return what;
    return arena_printf(owner, "%s in %s", what, analysis_function_short_name(analysis, waiter));
}
