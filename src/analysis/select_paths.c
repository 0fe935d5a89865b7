// Turns the selection's patterns into flags for threads, modules, functions and paths.
#include "analysis/engine.h"
#include "base/glob.h"
#include "base/units.h"

// One kind of thing that patterns choose among.
struct choice {
    const char *noun, *view;
    bool (*matches)(struct query *query, const char *pattern, uint32_t item);
};

static bool matches_id(const char *pattern, uint32_t id)
{
    uint64_t number;
    return parse_count(pattern, &number) && number == id;
}

static bool matches_process(struct query *query, const char *pattern, uint32_t item)
{
    const struct profile_process *process = &query->profile->processes.items[item];
    return item && (matches_id(pattern, process->pid) || glob_match(pattern, process->name));
}

static bool matches_thread(struct query *query, const char *pattern, uint32_t item)
{
    const struct profile_thread *thread = &query->profile->threads.items[item];
    return item && (matches_id(pattern, thread->tid) || glob_match(pattern, thread->name));
}

static bool matches_module(struct query *query, const char *pattern, uint32_t item)
{
    const struct profile_module *module = &query->profile->modules.items[item];
    return item && (glob_match(pattern, module->name) || glob_match(pattern, module->path));
}

static bool matches_function(struct query *query, const char *pattern, uint32_t item)
{
    struct analysis *analysis = query->analysis;
    return item >= FUNCTION_FIRST_REAL &&
           (glob_match(pattern, analysis_function_name(analysis, item)) ||
            glob_match(pattern, analysis_function_short_name(analysis, item)) ||
            strcmp(pattern, analysis_function(analysis, item)->symbol) == 0);
}

static bool matches_task(struct query *query, const char *pattern, uint32_t item)
{
    const struct profile_path *path = &query->profile->paths.items[item];
    return path->kind == PROFILE_PATH_TASK && glob_match(pattern, path->name);
}

// Gives a flag for each of `count` items, or null when there are no patterns.
static bool *choose(struct query *query, struct choice choice, const struct patterns *patterns,
                    size_t count)
{
    if (!patterns->count)
        return nullptr;
    bool *chosen = arena_new(&query->arena, bool, count);
    bool has_any = false;
    vec_each (pattern, patterns) {
        bool has_match = false;
        for (uint32_t item = 0; item < count; item++)
            if (choice.matches(query, *pattern, item))
                chosen[item] = has_match = has_any = true;
        if (!has_match)
            query_note(query, "No %s in the recording matches '%s'; `--view %s` lists them.",
                       choice.noun, *pattern, choice.view);
    }
    query->is_known_empty |= !has_any;
    return chosen;
}

void select_threads(struct query *query)
{
    const struct profile *profile = query->profile;
    const struct selection *selection = query->selection;
    const bool *processes = choose(query, (struct choice){"process", "threads", matches_process},
                                   &selection->processes, profile->processes.count);
    const bool *threads = choose(query, (struct choice){"thread", "threads", matches_thread},
                                 &selection->threads, profile->threads.count);
    if (!processes && !threads && !selection->thread_id)
        return;
    query->threads = arena_new(&query->arena, bool, profile->threads.count);
    for (uint32_t i = 1; i < profile->threads.count; i++)
        query->threads[i] = (!processes || processes[profile->threads.items[i].process]) &&
                            (!threads || threads[i]) &&
                            (!selection->thread_id || selection->thread_id == i);
}

static void select_functions(struct query *query)
{
    const struct selection *selection = query->selection;
    const struct analysis *analysis = query->analysis;
    size_t count = analysis->functions.count, module_count = query->profile->modules.count;
    query->modules = choose(query, (struct choice){"module", "coverage", matches_module},
                            &selection->modules, module_count);
    for (size_t i = 0; query->modules && i < module_count; i++)
        query->modules[analysis->module_of[i]] |= query->modules[i];
    query->fiber_entries =
        choose(query, (struct choice){"fiber's entry", "fibers", matches_function},
               &selection->fibers, count);
    query->functions = choose(query, (struct choice){"function", "flat", matches_function},
                              &selection->functions, count);
    if (selection->function_id && !query->functions)
        query->functions = arena_new(&query->arena, bool, count);
    if (selection->function_id && selection->function_id < count)
        query->functions[selection->function_id] = true;
}

// What a path has met on its way down. It is selected once it has met all that was asked for.
enum {
    IN_TASK = 1,
    IN_FIBER = 2,
    IN_MODULE = 4,
    IN_FUNCTION = 8,
    BEFORE_FIBER_ENTRY = 16,
};

static uint8_t state_of_frame(const struct query *query, uint8_t above, uint32_t function)
{
    uint8_t state = above & ~BEFORE_FIBER_ENTRY;
    if (query->fiber_entries && (above & BEFORE_FIBER_ENTRY) && query->fiber_entries[function])
        state |= IN_FIBER;
    if (query->modules && query_lists_function(query, function))
        state |= IN_MODULE;
    if (query->functions && query->functions[function])
        state |= IN_FUNCTION;
    return state;
}

void select_paths(struct query *query)
{
    const struct profile *profile = query->profile;
    select_functions(query);
    const bool *tasks = choose(query, (struct choice){"task", "tasks", matches_task},
                               &query->selection->tasks, profile->paths.count);
    uint8_t wanted = (tasks ? IN_TASK : 0) | (query->fiber_entries ? IN_FIBER : 0) |
                     (query->modules ? IN_MODULE : 0) | (query->functions ? IN_FUNCTION : 0);
    if (!wanted)
        return;
    query->paths = arena_new(&query->arena, bool, profile->paths.count);
    uint8_t *states = memory_zeroed(profile->paths.count, sizeof *states);
    for (size_t i = 1; i < profile->paths.count; i++) {
        const struct profile_path *path = &profile->paths.items[i];
        uint8_t above = states[path->parent];
        if (path->function)
            states[i] = state_of_frame(query, above, query->analysis->function_of[path->function]);
        else if (path->kind == PROFILE_PATH_FIBER)
            states[i] = above | BEFORE_FIBER_ENTRY;
        else if (path->kind == PROFILE_PATH_TASK)
            states[i] = above | (tasks && tasks[i] ? IN_TASK : 0);
        else
            states[i] = above & ~BEFORE_FIBER_ENTRY;
        query->paths[i] = (states[i] & wanted) == wanted;
    }
    free(states);
}
