#include "analysis/engine.h"
#include "base/buffer.h"
#include "symbols/module_symbols.h"

// A file with a build id is the same wherever it lies.
static void merge_modules(struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    analysis->module_of = arena_new(&analysis->arena, uint32_t, profile->modules.count);
    uint32_t *first_of_file = memory_zeroed(profile->modules.count, sizeof *first_of_file);
    struct interner files = {};
    struct buffer key = {};
    for (uint32_t i = 1; i < profile->modules.count; i++) {
        const struct profile_module *module = &profile->modules.items[i];
        key.count = 0;
        buffer_text(&key, module->name);
        buffer_text(&key, module->build_id.size ? "" : module->path);
        buffer_bytes(&key, module->build_id.data, module->build_id.size);
        uint32_t *first = &first_of_file[interner_add(&files, buffer_view(&key))];
        analysis->module_of[i] = *first = *first ? *first : i;
    }
    vec_free(&key);
    interner_free(&files);
    free(first_of_file);
}

// Code that is made at run time may reuse an address, so different symbols stay apart.
static bool is_same_function(const struct function *a, const struct function *b)
{
    return a->module == b->module && a->address == b->address &&
           (!*a->symbol || !*b->symbol || strcmp(a->symbol, b->symbol) == 0);
}

static uint32_t merge_function(struct analysis *analysis, struct table *known,
                               struct function function)
{
    uint64_t key = function.address ^ (uint64_t)function.module << 44;
    for (;;) {
        uint32_t *number = table_slot(known, key);
        if (!*number) {
            vec_push(&analysis->functions, function);
            return *number = (uint32_t)analysis->functions.count - 1;
        }
        struct function *other = &analysis->functions.items[*number];
        if (is_same_function(other, &function)) {
            other->symbol = *other->symbol ? other->symbol : function.symbol;
            return *number;
        }
        key += (hash_bytes(span_of_text(function.symbol)) + 2 * function.address) | 1;
    }
}

static void merge_functions(struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    analysis->function_of = arena_new(&analysis->arena, uint32_t, profile->functions.count);
    while (analysis->functions.count < FUNCTION_FIRST_REAL)
        vec_push(&analysis->functions, {.symbol = ""});
    struct table known = {};
    for (size_t i = 1; i < profile->functions.count; i++) {
        const struct profile_function *function = &profile->functions.items[i];
        struct function merged = {analysis->module_of[function->module], function->address,
                                  function->symbol};
        analysis->function_of[i] = merge_function(analysis, &known, merged);
    }
    table_free(&known);
}

struct analysis *analysis_new(struct profile *profile)
{
    struct analysis *analysis = memory_zeroed(1, sizeof *analysis);
    analysis->profile = profile;
    merge_modules(analysis);
    merge_functions(analysis);
    analysis->symbols =
        arena_new(&analysis->arena, struct module_symbols *, profile->modules.count);
    analysis->names = arena_new(&analysis->arena, struct function_names, analysis->functions.count);
    analysis->names[FUNCTION_OUTSIDE].full = "(outside instrumented functions)";
    analysis->names[FUNCTION_UNPLACED].full = "(path not kept)";
    return analysis;
}

struct analysis *analysis_open(const char *path, const char *symbols_folder, struct error *err)
{
    struct profile *profile = profile_open(path, err);
    if (!profile)
        return nullptr;
    struct analysis *analysis = analysis_new(profile);
    const char **folders = arena_new(&analysis->arena, const char *, 1);
    if (symbols_folder)
        folders[0] = arena_text(&analysis->arena, span_of_text(symbols_folder));
    analysis->search = symbol_search_new(
        (struct symbol_search_options){
            .folders = folders, .folder_count = symbols_folder != nullptr, .use_servers = true},
        err);
    if (analysis->search)
        return analysis;
    analysis_close(analysis);
    return nullptr;
}

void analysis_close(struct analysis *analysis)
{
    if (!analysis)
        return;
    analysis_close_symbols(analysis);
    shape_free(&analysis->whole_shape);
    vec_free(&analysis->functions);
    profile_close(analysis->profile);
    arena_free(&analysis->arena);
    free(analysis);
}

const struct profile *analysis_profile(const struct analysis *analysis)
{
    return analysis->profile;
}

const struct shape *analysis_whole_shape(struct analysis *analysis)
{
    if (!analysis->whole_shape.nodes)
        shape_build(&analysis->whole_shape, analysis, nullptr);
    return &analysis->whole_shape;
}

size_t analysis_function_count(const struct analysis *analysis)
{
    return analysis->functions.count;
}

const struct function *analysis_function(const struct analysis *analysis, uint32_t function)
{
    return &analysis->functions.items[function];
}

uint32_t analysis_function_of(const struct analysis *analysis, uint32_t profile_function)
{
    return analysis->function_of[profile_function];
}

void analysis_stack(const struct analysis *analysis, uint32_t path, struct stack *stack)
{
    const struct profile_path *paths = analysis->profile->paths.items;
    stack->count = 0;
    for (; paths[path].function; path = paths[path].parent)
        vec_push(stack, analysis->function_of[paths[path].function]);
    if (paths[path].kind == PROFILE_PATH_UNPLACED)
        vec_push(stack, FUNCTION_UNPLACED);
    for (size_t i = 0; i < stack->count / 2; i++) {
        uint32_t inner = stack->items[i];
        stack->items[i] = stack->items[stack->count - 1 - i];
        stack->items[stack->count - 1 - i] = inner;
    }
}
