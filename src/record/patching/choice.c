#include "record/patching/choice.h"

#include "base/glob.h"
#include "record/adapting/dotnet_files.h"
#include "symbols/demangle.h"
#include "symbols/query.h"

#include <inttypes.h>

void chooser_init(struct chooser *chooser, const struct record_options *options)
{
    *chooser = (struct chooser){options, .has_matched =
                                             memory_zeroed(options->patterns.count, sizeof(bool))};
    vec_each (pattern, &options->patterns) {
        chooser->has_only |= pattern->use == PATTERN_ONLY;
        chooser->has_function_patterns |= pattern->use != PATTERN_MODULE;
    }
}

void chooser_deinit(struct chooser *chooser)
{
    free(chooser->has_matched);
    pe_imports_deinit(&chooser->pe_imports);
}

// Gives a bit for each use of the patterns that match one of the names, among the wanted uses.
static unsigned match(struct chooser *chooser, unsigned uses, const char *const *names,
                      size_t count)
{
    unsigned matched = 0;
    vec_each (pattern, &chooser->options->patterns) {
        for (size_t i = 0; i < count && (uses >> pattern->use & 1); i++) {
            if ((i && names[i] == names[i - 1]) || !glob_match(pattern->text, names[i]))
                continue;
            chooser->has_matched[pattern - chooser->options->patterns.items] = true;
            matched |= 1U << pattern->use;
        }
    }
    return matched;
}

static unsigned match_function(struct chooser *chooser, const char *symbol)
{
    if (!chooser->has_function_patterns)
        return 0;
    struct arena scratch = {};
    const char *names[] = {symbol, demangle(&scratch, symbol), demangle_short(&scratch, symbol)};
    unsigned matched = match(chooser, ~(1U << PATTERN_MODULE), names, COUNT_OF(names));
    arena_free(&scratch);
    return matched;
}

void chooser_judge(struct chooser *chooser, const char *symbol, bool is_marked,
                   struct function_facts *facts)
{
    unsigned matched = match_function(chooser, symbol);
    facts->opens_gate = matched >> PATTERN_DURING & 1;
    if (is_marked)
        facts->verdict = VERDICT_MARKED;
    else if (matched >> PATTERN_SKIP & 1 && !facts->opens_gate)
        facts->verdict = VERDICT_SKIPPED;
    else if (chooser->has_only && !matched)
        facts->verdict = VERDICT_NOT_ASKED_FOR;
    else
        facts->verdict = VERDICT_CHOSEN;
}

static struct function_facts *judge(struct chooser *chooser, struct module *module, uint32_t index)
{
    struct function_facts *facts = &module->facts[index];
    if (facts->verdict != VERDICT_UNKNOWN)
        return facts;
    struct planned_function function = planned_module_function(module->planned, index);
    char unnamed[320];
    if (!*function.symbol && chooser->has_function_patterns) {
        snprintf(unnamed, sizeof unnamed, "%s+0x%" PRIx64, module->name, function.address);
        function.symbol = unnamed;
    }
    chooser_judge(chooser, function.symbol, function.no_profile, facts);
    return facts;
}

struct visit {
    struct chooser *chooser;
    struct module *module;
    const struct host_duty *duty;
    uint8_t *modes;
};

static void assign_duty(void *context, uint32_t function)
{
    const struct visit *visit = context;
    visit->module->facts[function].lock_kind = visit->duty->lock_kind;
    visit->module->facts[function].role = visit->duty->role;
    visit->module->facts[function].call = visit->duty->call;
    visit->module->facts[function].hooks_after_call = visit->duty->hooks_after_call;
    visit->module->ignores_switches |= visit->duty->ends_every_leap;
}

// A static program exports nothing, and its symbols may be the library's own aliases.
static void find_duties_by_symbol(struct module *module)
{
    struct interner symbols = {};
    for (const struct host_duty *duty = host_duties; duty->symbol; duty++)
        interner_add(&symbols, span_of_text(duty->symbol));
    for (uint32_t i = 0; i < module->planned->function_count; i++) {
        const char *symbol = planned_module_function(module->planned, i).symbol;
        symbol += strspn(symbol, "_");
        symbol += strncmp(symbol, "new_", 4) == 0 ? 4 : 0;
        uint32_t number = interner_find(&symbols, span_of_text(symbol));
        if (number)
            assign_duty(&(struct visit){.module = module, .duty = &host_duties[number - 1]}, i);
    }
    interner_free(&symbols);
}

bool chooser_opens(struct chooser *chooser, const char *path)
{
    const char *names[] = {path_last_part(path), path};
    return match(chooser, 1U << PATTERN_MODULE, names, COUNT_OF(names));
}

static bool is_outside_project(struct chooser *chooser, const struct module *module)
{
    bool is_dotnet = module->is_executable ? dotnet_is_launcher(module->planned)
                                           : glob_match("*hostfxr.*", module->name) ||
                                                 dotnet_is_runtime(module->planned);
    chooser->has_met_dotnet |= is_dotnet;
    if (is_dotnet || module->is_executable)
        return is_dotnet;
    return host_is_system_file(module->path) ||
           (chooser->has_met_dotnet && dotnet_is_native_library(module->name));
}

void chooser_meet(struct chooser *chooser, struct module *module)
{
    bool is_adapter =
        glob_match("*weft-itt*", module->name) || glob_match("*weft-dotnet.*", module->name);
    bool is_opened = chooser_opens(chooser, module->path);
    module->is_system = (is_outside_project(chooser, module) && !is_opened) ||
                        (is_adapter && !module->is_executable);
    for (const struct host_duty *duty = host_duties; duty->symbol; duty++)
        planned_module_find_export(module->planned, duty->symbol, assign_duty,
                                   &(struct visit){.module = module, .duty = duty});
    if (module->planned->is_pe)
        vec_push(&chooser->pe_imports.libraries, module);
    else if (module->is_executable && !module->planned->interpreter)
        find_duties_by_symbol(module);
}

static void consider(void *context, uint32_t function)
{
    const struct visit *visit = context;
    struct function_facts *facts = judge(visit->chooser, visit->module, function);
    facts->was_considered = true;
    if (facts->verdict == VERDICT_CHOSEN || facts->lock_kind || facts->role)
        visit->modes[function] = PATCH_FULL;
}

void choose_own(struct chooser *chooser, struct module *module, uint8_t *modes)
{
    struct visit visit = {chooser, module, nullptr, modes};
    for (uint32_t i = 0; i < module->planned->function_count; i++) {
        modes[i] = module->facts[i].call ? PATCH_FULL : PATCH_WATCHED;
        bool has_duty = module->facts[i].lock_kind || module->facts[i].role;
        // .NET's runtime locks all the time, and those calls are not the application's.
        if (module->is_system && has_duty && chooser->has_met_dotnet && !module->facts[i].verdict)
            module->facts[i].verdict = VERDICT_NOT_ASKED_FOR;
        if (!module->is_system || has_duty)
            consider(&visit, i);
    }
}

void choose_imported(struct chooser *chooser, struct module *module, const struct module *importer,
                     uint8_t *modes) // NOLINT(readability-non-const-parameter): `consider` writes.
{
    struct visit visit = {chooser, module, nullptr, modes};
    if (!module->is_system || importer->is_system)
        return;
    if (module->planned->is_pe) {
        pe_imports_visit(&chooser->pe_imports, importer, module, consider, &visit);
        return;
    }
    for (size_t i = 0; i < planned_module_import_count(importer->planned); i++)
        planned_module_find_export(module->planned, planned_module_import(importer->planned, i),
                                   consider, &visit);
}

void choice_settle(struct module *module, uint8_t *modes)
{
    bool *untouchable = memory_zeroed(module->planned->function_count, sizeof *untouchable);
    for (uint32_t i = 0; i < module->planned->function_count; i++)
        untouchable[i] = module->facts[i].verdict == VERDICT_MARKED;
    planned_module_settle_modes(module->planned, untouchable, modes);
    free(untouchable);
}
