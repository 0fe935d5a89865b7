#include "record/collecting/catalog.h"

#include "record/adapting/adapters.h"
#include "record/patching/patcher.h"

void catalog_deinit(struct catalog *catalog)
{
    vec_free(&catalog->paths);
    vec_free(&catalog->labels);
    vec_free(&catalog->written);
    vec_free(&catalog->pending);
    table_free(&catalog->functions);
    table_free(&catalog->own_children);
}

static bool describe_function(struct session *session, uint32_t live_function,
                              struct profile_function *function)
{
    struct module *module = patcher_module_of_function(session->patcher, live_function);
    if (!module)
        return adapters_describe_method(session->adapters, live_function, function);
    struct planned_function planned =
        planned_module_function(module->planned, live_function - module->first_function);
    *function =
        (struct profile_function){module_number(session, module), planned.address, planned.symbol};
    return true;
}

uint32_t catalog_function(struct catalog *catalog, uint32_t live_function)
{
    uint32_t number = table_get(&catalog->functions, live_function);
    struct profile_function function;
    if (number || !describe_function(catalog->session, live_function, &function))
        return number;
    number = profile_write_function(catalog->session->writer, &function);
    return *table_slot(&catalog->functions, live_function) = number;
}

char *catalog_label_text(struct arena *owner, const struct catalog *catalog, uint32_t live_label)
{
    const char *text = catalog->session->shared->labels[live_label % LIVE_MAX_LABELS].text;
    return arena_printf(owner, "%.*s", LIVE_LABEL_BYTES, live_label ? text : "[other]");
}

uint32_t catalog_label(struct catalog *catalog, uint32_t live_label)
{
    live_label %= LIVE_MAX_LABELS;
    vec_extend_to(&catalog->labels, live_label + 1);
    uint32_t *number = &catalog->labels.items[live_label];
    if (!*number) {
        struct arena scratch = {};
        *number = profile_write_label(catalog->session->writer,
                                      catalog_label_text(&scratch, catalog, live_label));
        arena_free(&scratch);
    }
    return *number;
}

static uint32_t write_path(struct catalog *catalog, const struct profile_path *path,
                           uint32_t live_function)
{
    uint32_t number = profile_write_path(catalog->session->writer, path);
    vec_extend_to(&catalog->written, number + 1);
    catalog->written.items[number] = (struct catalog_path){
        path->parent, live_function, path->kind == PROFILE_PATH_FOLD ? path->target : number};
    return number;
}

static bool is_ancestor(const struct catalog *catalog, uint32_t ancestor, uint32_t path)
{
    while (path > ancestor)
        path = catalog->written.items[path].parent;
    return ancestor && path == ancestor;
}

// Its parent has been written.
static uint32_t write_live_path(struct catalog *catalog, uint32_t number, uint32_t parent)
{
    struct live_path live = *live_path_at(&catalog->session->shared->paths, number);
    struct profile_path path = {.parent = parent};
    if (parent)
        path.parent = catalog->written.items[parent].target;
    if (number < LIVE_FIRST_PATH)
        return write_path(catalog,
                          &(struct profile_path){.kind = number == LIVE_PATH_FIBER
                                                             ? PROFILE_PATH_FIBER
                                                             : PROFILE_PATH_UNPLACED},
                          0);
    if (live.key >= LIVE_KEY_TASK) {
        if (parent && catalog->written.items[parent].function)
            return parent;
        struct arena scratch = {};
        path.kind = PROFILE_PATH_TASK;
        path.name = catalog_label_text(&scratch, catalog, live_key_number(live.key));
        uint32_t written = write_path(catalog, &path, 0);
        arena_free(&scratch);
        return written;
    }
    path.function = catalog_function(catalog, live_key_number(live.key));
    path.calls_are_lower_bound = live.flags & LIVE_PATH_LATE;
    if (live.target < number &&
        is_ancestor(catalog, catalog->paths.items[live.target], path.parent)) {
        path.kind = PROFILE_PATH_FOLD;
        path.target = catalog->paths.items[live.target];
    }
    return path.function ? write_path(catalog, &path, live_key_number(live.key)) : parent;
}

uint32_t catalog_path(struct catalog *catalog, uint32_t live_path)
{
    if (live_path >= LIVE_MAX_PATHS)
        return 0;
    vec_extend_to(&catalog->paths, live_path + 1);
    while (live_path && !catalog->paths.items[live_path]) {
        vec_push(&catalog->pending, live_path);
        uint32_t parent = live_path_at(&catalog->session->shared->paths, live_path)->parent;
        live_path = parent < live_path && live_path >= LIVE_FIRST_PATH ? parent : 0;
    }
    uint32_t path = catalog->paths.items[live_path];
    while (catalog->pending.count) {
        live_path = catalog->pending.items[--catalog->pending.count];
        path = catalog->paths.items[live_path] = write_live_path(catalog, live_path, path);
    }
    return path;
}

uint32_t catalog_child(struct catalog *catalog, uint32_t parent, uint32_t live_function)
{
    uint32_t child = table_get(&catalog->own_children, table_pair(parent, live_function));
    struct profile_path path = {.parent = parent, .calls_are_lower_bound = true};
    if (child || !(path.function = catalog_function(catalog, live_function)))
        return child;
    child = write_path(catalog, &path, live_function);
    return *table_slot(&catalog->own_children, table_pair(parent, live_function)) = child;
}

uint32_t catalog_call(struct catalog *catalog, uint32_t live_caller, uint32_t live_function)
{
    struct live_paths *paths = &catalog->session->shared->paths;
    const struct live_path *caller = live_path_at(paths, live_caller);
    uint32_t edge = live_path_find(paths, live_caller, live_function);
    if (edge)
        return catalog_path(catalog, edge);
    uint32_t parent = catalog_path(catalog, LIVE_PATH_UNPLACED);
    if (live_caller >= LIVE_FIRST_PATH && caller->key < LIVE_KEY_TASK)
        parent = catalog_child(catalog, parent, live_key_number(caller->key));
    return catalog_child(catalog, parent, live_function);
}
