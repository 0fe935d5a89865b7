#include "record/adapting/methods.h"

#include "record/adapting/dotnet_files.h"
#include "symbols/query.h"

struct assembly {
    const char *path;
    uint32_t number; // In the recording; 0 until it is needed there.
    VEC(uint32_t) methods;
    size_t reported_count;
};

struct method {
    uint32_t assembly, token;
    const char *name;
    struct function_facts facts;
};

struct methods {
    struct session *session;
    struct chooser *chooser;
    struct interner builds; // Numbered as `assemblies`, whose first is the compiler's.
    VEC(struct assembly) assemblies;
    VEC(struct method) all; // From LIVE_FIRST_METHOD on.
    struct table by_token;
    struct arena arena;
};

struct methods *methods_new(struct session *session, struct chooser *chooser)
{
    struct methods *methods = memory_zeroed(1, sizeof *methods);
    methods->session = session;
    methods->chooser = chooser;
    vec_push(&methods->assemblies, (struct assembly){.path = ".NET runtime"});
    vec_push(&methods->all, (struct method){.name = "[JIT compiler]"});
    return methods;
}

void methods_free(struct methods *methods)
{
    vec_each (assembly, &methods->assemblies)
        vec_free(&assembly->methods);
    vec_free(&methods->assemblies);
    vec_free(&methods->all);
    interner_free(&methods->builds);
    table_free(&methods->by_token);
    arena_free(&methods->arena);
    free(methods);
}

uint32_t methods_meet_assembly(struct methods *methods, const struct live_message *message)
{
    const char *path = message->text;
    if (!chooser_opens(methods->chooser, path) && dotnet_is_framework_assembly(path))
        return 0;
    struct buffer key = {};
    buffer_text(&key, path);
    buffer_bytes(&key, message->version, sizeof message->version);
    uint32_t number = interner_add(&methods->builds, buffer_view(&key));
    vec_free(&key);
    if (number == methods->assemblies.count)
        vec_push(
            &methods->assemblies,
            (struct assembly){.path = (const char *)methods->builds.keys.items[number - 1].data});
    return number;
}

static uint32_t assembly_number(struct methods *methods, struct assembly *assembly)
{
    struct profile_module record = {assembly->path, path_last_part(assembly->path),
                                    .symbols = ".NET metadata"};
    if (!assembly->number)
        assembly->number = profile_write_module(methods->session->writer, &record);
    return assembly->number;
}

static const char *reason_left_out(const struct method *method)
{
    switch (method->facts.verdict) {
    case VERDICT_SKIPPED:
        return "it matches --skip";
    case VERDICT_MARKED:
        return "it is marked not to be profiled ([NoProfile])";
    case VERDICT_CHOSEN:
        return "the JIT inlined it wherever it ran; --no-inline counts it";
    default:
        return nullptr;
    }
}

static void report_coverage(struct methods *methods, struct assembly *assembly)
{
    struct profile_coverage coverage = {assembly_number(methods, assembly),
                                        .functions = (uint32_t)assembly->methods.count};
    vec_each (index, &assembly->methods) {
        const struct method *method = &methods->all.items[*index];
        coverage.instrumented += method->facts.was_instrumented;
        if (!method->facts.was_instrumented && reason_left_out(method))
            vec_push(&coverage.left_out, (struct profile_left_out){method->token, method->name,
                                                                   reason_left_out(method)});
    }
    profile_write_coverage(methods->session->writer, &coverage);
    assembly->reported_count = assembly->methods.count;
    vec_free(&coverage.left_out);
}

void methods_report_coverage(struct methods *methods)
{
    vec_each (assembly, &methods->assemblies)
        if (assembly->methods.count)
            report_coverage(methods, assembly);
}

// Zero when there is no room for more.
static uint32_t find_or_add(struct methods *methods, const struct live_message *message)
{
    uint64_t key = table_pair(message->assembly, message->token);
    uint32_t index = table_get(&methods->by_token, key);
    if (index || methods->all.count == LIVE_MAX_FUNCTIONS - LIVE_FIRST_METHOD)
        return index;
    struct method method = {message->assembly, message->token,
                            .name = arena_text(&methods->arena, span_of_text(message->text))};
    chooser_judge(methods->chooser, method.name, message->is_marked, &method.facts);
    index = *table_slot(&methods->by_token, key) = (uint32_t)methods->all.count;
    vec_push(&methods->all, method);
    vec_push(&methods->assemblies.items[message->assembly].methods, index);
    return index;
}

void methods_meet(struct methods *methods, struct hook_room *room, struct live_message *message)
{
    if (!message->assembly || message->assembly >= methods->assemblies.count)
        return;
    uint32_t index = find_or_add(methods, message);
    if (!index)
        session_note(methods->session, "Only the first %d .NET methods are instrumented.",
                     LIVE_MAX_FUNCTIONS - LIVE_FIRST_METHOD);
    struct function_facts *facts = &methods->all.items[index].facts;
    if (facts->verdict != VERDICT_CHOSEN)
        return;
    message->keeps_calls = methods->session->options->keeps_managed_calls || facts->opens_gate;
    if (message->kind == LIVE_MESSAGE_METHOD) {
        message->enter_hook =
            method_hooks_write_entry(room, LIVE_FIRST_METHOD + index, facts->opens_gate);
        facts->was_instrumented |= message->enter_hook != 0;
    }
    // Now and then, for those who read the recording while it is being made.
    struct assembly *assembly = &methods->assemblies.items[message->assembly];
    if (assembly->methods.count >= 2 * assembly->reported_count)
        report_coverage(methods, assembly);
}

bool methods_describe(struct methods *methods, uint32_t function, struct profile_function *record)
{
    if (function - LIVE_FIRST_METHOD >= methods->all.count)
        return false;
    const struct method *method = &methods->all.items[function - LIVE_FIRST_METHOD];
    *record = (struct profile_function){
        assembly_number(methods, &methods->assemblies.items[method->assembly]), method->token,
        method->name};
    return true;
}
