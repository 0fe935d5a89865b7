#include "record/patching/pe_imports.h"

#include <strings.h>

#define NOT_FOUND UINT32_MAX

static void keep_function(void *context, uint32_t function)
{
    *(uint32_t *)context = function;
}

static uint32_t find_export(const struct module *library, const char *name)
{
    uint32_t function = NOT_FOUND;
    planned_module_find_export(library->planned, name, keep_function, &function);
    return function;
}

// A forwarder leaves out the ".dll".
static bool has_name(const struct module *library, struct span name)
{
    return strncasecmp(library->name, (const char *)name.data, name.size) == 0 &&
           (!library->name[name.size] || strcasecmp(library->name + name.size, ".dll") == 0);
}

static bool is_api_set(struct span name)
{
    return name.size > 7 && (strncasecmp((const char *)name.data, "api-ms-", 7) == 0 ||
                             strncasecmp((const char *)name.data, "ext-ms-", 7) == 0);
}

// An API set stands for whichever of the system's libraries has the function. Lower is likelier.
static int rank_as_host(const struct module *library, const char *function)
{
    if (!library->is_system)
        return INT32_MAX;
    bool is_usual = has_name(library, span_of_text("kernelbase")) ||
                    has_name(library, span_of_text("ucrtbase"));
    if (find_export(library, function) == NOT_FOUND &&
        !(is_usual && planned_module_find_forwarder(library->planned, function)))
        return INT32_MAX;
    return is_usual ? 0 : has_name(library, span_of_text("ntdll")) ? 2 : 1;
}

static const struct module *find_library(const struct pe_imports *imports,
                                         const struct module *from, struct span name,
                                         const char *function)
{
    const struct module *best = nullptr;
    int best_rank = INT32_MAX;
    vec_each (library, &imports->libraries) {
        if (*library == from || (*library)->planned->is_32_bit != from->planned->is_32_bit)
            continue;
        int rank = is_api_set(name)           ? rank_as_host(*library, function)
                   : has_name(*library, name) ? 0
                                              : INT32_MAX;
        if (rank == 0)
            return *library;
        if (rank < best_rank) {
            best = *library;
            best_rank = rank;
        }
    }
    return best;
}

// The library from which a module imports a name; "" when it does not.
static const char *source_of(const struct module *module, const char *name)
{
    for (size_t i = 0; i < planned_module_import_count(module->planned); i++)
        if (strcmp(planned_module_import(module->planned, i), name) == 0)
            return planned_module_import_library(module->planned, i);
    return "";
}

static struct resolved_import resolve(const struct pe_imports *imports, const struct module *from,
                                      struct span library, const char *name)
{
    enum { MAX_HOPS = 8 };
    struct resolved_import found = {};
    for (int hop = 0; hop < MAX_HOPS && (from = find_library(imports, from, library, name));
         hop++) {
        uint32_t function = find_export(from, name);
        if (function != NOT_FOUND) {
            found = (struct resolved_import){from, function};
            if (!planned_module_function(from->planned, function).is_thunk)
                break;
            library = span_of_text(source_of(from, name));
            continue;
        }
        const char *forwarder = planned_module_find_forwarder(from->planned, name);
        const char *dot = forwarder ? strrchr(forwarder, '.') : nullptr;
        if (!dot)
            break;
        library = (struct span){(const uint8_t *)forwarder, (size_t)(dot - forwarder)};
        name = dot + 1;
    }
    return found;
}

static const struct resolved_imports *resolve_all(struct pe_imports *imports,
                                                  const struct module *importer)
{
    size_t place = 0;
    while (place < imports->importers.count && imports->importers.items[place].importer != importer)
        place++;
    vec_extend_to(&imports->importers, place + 1);
    struct resolved_imports *resolved = &imports->importers.items[place];
    if (resolved->library_count == imports->libraries.count)
        return resolved;
    resolved->importer = importer;
    resolved->library_count = imports->libraries.count;
    resolved->functions.count = 0;
    const struct planned_module *planned = importer->planned;
    for (size_t i = 0; i < planned_module_import_count(planned); i++)
        vec_push(&resolved->functions,
                 resolve(imports, importer, span_of_text(planned_module_import_library(planned, i)),
                         planned_module_import(planned, i)));
    return resolved;
}

void pe_imports_visit(struct pe_imports *imports, const struct module *importer,
                      const struct module *library, void (*visit)(void *context, uint32_t function),
                      void *context)
{
    const struct resolved_imports *resolved = resolve_all(imports, importer);
    vec_each (import, &resolved->functions)
        if (import->library == library)
            visit(context, import->function);
}

void pe_imports_deinit(struct pe_imports *imports)
{
    vec_each (importer, &imports->importers)
        vec_free(&importer->functions);
    vec_free(&imports->importers);
    vec_free(&imports->libraries);
}
