#include "record/patching/module.h"

#include "symbols/module_symbols.h"

#include <inttypes.h>

uint32_t module_number(struct session *session, struct module *module)
{
    struct profile_module record = {module->path, module->name, module->planned->build_id,
                                    module->planned->symbols, module->is_system};
    if (!module->number)
        module->number = profile_write_module(session->writer, &record);
    return module->number;
}

static const char *reason_left_out(const struct function_facts *facts,
                                   struct planned_function function)
{
    switch (facts->verdict) {
    case VERDICT_SKIPPED:
        return "it matches --skip";
    case VERDICT_MARKED:
        return "it is marked not to be profiled (.noprof)";
    case VERDICT_NOT_ASKED_FOR:
        return nullptr;
    default:
        return function.left_out
                   ? function.left_out
                   : "a library loaded later imports it, while other threads were running";
    }
}

void module_report_coverage(struct session *session, struct module *module)
{
    struct profile_coverage coverage = {.unseen_returns = module->unseen_returns};
    for (uint32_t i = 0; i < module->planned->function_count; i++) {
        const struct function_facts *facts = &module->facts[i];
        bool is_counted = facts->was_instrumented && facts->verdict == VERDICT_CHOSEN;
        coverage.functions += facts->was_considered;
        coverage.instrumented += is_counted;
        if (!facts->was_considered || is_counted)
            continue;
        struct planned_function function = planned_module_function(module->planned, i);
        const char *reason = reason_left_out(facts, function);
        if (reason)
            vec_push(&coverage.left_out,
                     (struct profile_left_out){function.address, function.symbol, reason});
    }
    if (coverage.functions != module->reported_considered ||
        coverage.instrumented != module->reported_instrumented) {
        coverage.module = module_number(session, module);
        profile_write_coverage(session->writer, &coverage);
        module->reported_considered = coverage.functions;
        module->reported_instrumented = coverage.instrumented;
    }
    vec_free(&coverage.left_out);
}

char *module_variable_at(struct arena *owner, struct module *module, uint64_t address)
{
    if (!module->symbols)
        module->symbols = module_symbols_open(nullptr, module->path, module->planned->build_id);
    uint64_t offset;
    const char *symbol = module_symbols_variable(module->symbols, address, &offset);
    if (!symbol)
        return nullptr;
    return offset ? arena_printf(owner, "%s+0x%" PRIx64, symbol, offset)
                  : arena_printf(owner, "%s", symbol);
}

void module_free(struct module *module)
{
    if (module->symbols)
        module_symbols_close(module->symbols);
    planned_module_close(module->planned);
    free(module->facts);
    free(module);
}
