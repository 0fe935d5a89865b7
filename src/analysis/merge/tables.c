#include "analysis/merge/tables.h"

#include "base/text.h"

struct input {
    struct merged_tables *tables;
    const struct profile *profile;
    struct renumbering to;
};

static struct buffer *new_key(struct merged_tables *tables)
{
    tables->key.count = 0;
    return &tables->key;
}

// 0 for a new key. Valid until the next call for the same index.
static uint32_t *number_for(struct record_index *index, const struct buffer *key)
{
    uint32_t number = interner_add(&index->keys, buffer_view(key));
    vec_extend_to(&index->numbers, number + 1);
    return &index->numbers.items[number];
}

static void record_index_free(struct record_index *index)
{
    interner_free(&index->keys);
    vec_free(&index->numbers);
}

// Other machines keep the same build in other folders.
static void add_module(struct input *input, uint32_t m)
{
    struct merged_tables *tables = input->tables;
    const struct profile_module *module = &input->profile->modules.items[m];
    struct buffer *key = new_key(tables);
    buffer_text(key, module->build_id.size ? module->name : module->path);
    buffer_bytes(key, module->build_id.data, module->build_id.size);
    uint32_t *number = number_for(&tables->modules, key);
    if (!*number)
        *number = profile_write_module(tables->writer, module);
    input->to.modules[m] = *number;

    vec_extend_to(&tables->module_details, *number + 1);
    struct merged_module *merged = &tables->module_details.items[*number];
    struct profile_coverage coverage = input->profile->coverage.items[m];
    if (!coverage.module || (merged->has_coverage && coverage.instrumented >= merged->instrumented))
        return;
    coverage.module = *number;
    profile_write_coverage(tables->writer, &coverage);
    *merged = (struct merged_module){true, coverage.instrumented};
}

static uint32_t *function_by_address(struct input *input, const struct profile_function *function)
{
    struct buffer *key = new_key(input->tables);
    buffer_uleb(key, input->to.modules[function->module]);
    buffer_uleb(key, function->address);
    buffer_text(key, function->symbol);
    return number_for(&input->tables->functions, key);
}

// A rebuild moves functions, so one that is new by its address may be known by its name. Within a
// build, though, namesakes are different functions.
static uint32_t add_new_function(struct input *input, struct profile_function function)
{
    struct merged_tables *tables = input->tables;
    const struct profile_module *module = &input->profile->modules.items[function.module];
    function.module = input->to.modules[function.module];
    struct buffer *key = new_key(tables);
    buffer_text(key, module->name);
    buffer_text(key, function.symbol);
    uint32_t *namesake = number_for(&tables->functions_by_name, key);
    if (*namesake && *function.symbol) {
        const struct merged_function *known = &tables->function_details.items[*namesake];
        bool is_same_build = known->module == function.module && module->build_id.size;
        if (known->last_input != tables->inputs && !is_same_build) {
            if (!tables->rebuilt_module.count)
                text_append(&tables->rebuilt_module, module->name);
            return *namesake;
        }
    }
    uint32_t number = profile_write_function(tables->writer, &function);
    vec_extend_to(&tables->function_details, number + 1);
    tables->function_details.items[number].module = function.module;
    if (!*namesake)
        *namesake = number;
    return number;
}

// Those known by address go first, so that no namesake takes their place.
static void add_functions(struct input *input)
{
    struct merged_tables *tables = input->tables;
    for (int may_add = 0; may_add < 2; may_add++) {
        for (size_t f = 1; f < input->profile->functions.count; f++) {
            const struct profile_function *function = &input->profile->functions.items[f];
            if (input->to.functions[f])
                continue;
            uint32_t *number = function_by_address(input, function);
            if (!*number && may_add)
                *number = add_new_function(input, *function);
            if ((input->to.functions[f] = *number))
                tables->function_details.items[*number].last_input = tables->inputs;
        }
    }
}

// Runs of one program mostly come upon their paths in the same order, so the path after `previous`
// is tried before the hash table.
static uint32_t add_path(struct input *input, struct profile_path path, uint32_t previous)
{
    struct merged_tables *tables = input->tables;
    path.parent = input->to.paths[path.parent];
    path.target = input->to.paths[path.target];
    path.function = input->to.functions[path.function];
    bool is_plain = path.kind == PROFILE_PATH_CALL && !path.calls_are_lower_bound;
    uint64_t step = is_plain ? table_pair(path.parent, path.function) : UINT64_MAX;
    if (is_plain && previous < tables->path_steps.count &&
        tables->path_steps.items[previous] == step)
        return previous + 1;
    uint32_t *number;
    if (is_plain) {
        number = table_slot(&tables->call_paths, step);
    } else {
        const uint32_t fields[] = {path.kind, path.parent, path.function, path.target,
                                   path.calls_are_lower_bound};
        buffer_bytes(new_key(tables), fields, sizeof fields);
        buffer_text(&tables->key, path.name ? path.name : "");
        number = number_for(&tables->marked_paths, &tables->key);
    }
    if (!*number) {
        *number = profile_write_path(tables->writer, &path);
        vec_push(&tables->path_steps, step);
    }
    return *number;
}

struct heaviest_waiter {
    uint32_t path;
    uint64_t wait_ns;
};

static struct heaviest_waiter *find_heaviest_waiters(const struct summed *summed)
{
    struct heaviest_waiter *waiters =
        memory_zeroed(summed->profile->objects.count, sizeof *waiters);
    vec_each (slice, &summed->snapshots)
        vec_each (activity, &slice->activities)
            vec_each (wait, &activity->waits)
                if (wait->wait_ns >= waiters[wait->object].wait_ns)
                    waiters[wait->object] =
                        (struct heaviest_waiter){wait->waiter_path, wait->wait_ns};
    return waiters;
}

// Addresses differ from run to run, so an object with no name is known by its heaviest waiter's
// stack. Where a run has several that look alike, its first goes with the others' first, and so on.
static void add_objects(struct input *input, const struct summed *summed, const uint32_t *processes)
{
    struct merged_tables *tables = input->tables;
    struct heaviest_waiter *waiters = find_heaviest_waiters(summed);
    struct record_index look_alikes = {};
    for (size_t o = 1; o < input->profile->objects.count; o++) {
        struct profile_object object = input->profile->objects.items[o];
        struct buffer *key = new_key(tables);
        buffer_text(key, object.kind);
        buffer_text(key, object.name);
        buffer_text(key, object.symbol);
        buffer_uleb(key, object.idle);
        bool is_anonymous = object.address && !*object.name && !*object.symbol;
        buffer_uleb(key, is_anonymous ? input->to.paths[waiters[o].path] + 1 : 0);
        buffer_uleb(key, (*number_for(&look_alikes, key))++);
        uint32_t *number = number_for(&tables->objects, key);
        object.process = processes[object.process];
        if (!*number)
            *number = profile_write_object(tables->writer, &object);
        input->to.objects[o] = *number;
    }
    record_index_free(&look_alikes);
    free(waiters);
}

static uint32_t add_label(struct merged_tables *tables, const char *label)
{
    buffer_text(new_key(tables), label);
    uint32_t *number = number_for(&tables->labels, &tables->key);
    if (!*number)
        *number = profile_write_label(tables->writer, label);
    return *number;
}

struct renumbering merged_tables_add(struct merged_tables *tables, struct arena *owner,
                                     const struct summed *summed, uint64_t start_ns)
{
    const struct profile *profile = summed->profile;
    struct input input = {
        .tables = tables,
        .profile = profile,
        .to = {.modules = arena_new(owner, uint32_t, profile->modules.count),
               .functions = arena_new(owner, uint32_t, profile->functions.count),
               .paths = arena_new(owner, uint32_t, profile->paths.count),
               .threads = arena_new(owner, uint32_t, profile->threads.count),
               .objects = arena_new(owner, uint32_t, profile->objects.count),
               .labels = arena_new(owner, uint32_t, profile->labels.count)},
    };
    uint32_t *processes = arena_new(owner, uint32_t, profile->processes.count);
    tables->inputs++;
    for (uint32_t m = 1; m < profile->modules.count; m++)
        add_module(&input, m);
    add_functions(&input);
    for (size_t p = 1; p < profile->paths.count; p++)
        input.to.paths[p] = add_path(&input, profile->paths.items[p], input.to.paths[p - 1]);
    for (size_t p = 1; p < profile->processes.count; p++)
        processes[p] = profile_write_process(tables->writer, &profile->processes.items[p]);
    for (size_t t = 1; t < profile->threads.count; t++) {
        struct profile_thread thread = profile->threads.items[t];
        thread.process = processes[thread.process];
        thread.start_ns = start_ns;
        input.to.threads[t] = profile_write_thread(tables->writer, &thread);
    }
    add_objects(&input, summed, processes);
    for (size_t l = 1; l < profile->labels.count; l++)
        input.to.labels[l] = add_label(tables, profile->labels.items[l]);
    return input.to;
}

void merged_tables_free(struct merged_tables *tables)
{
    record_index_free(&tables->modules);
    record_index_free(&tables->functions);
    record_index_free(&tables->functions_by_name);
    record_index_free(&tables->marked_paths);
    record_index_free(&tables->objects);
    record_index_free(&tables->labels);
    table_free(&tables->call_paths);
    vec_free(&tables->path_steps);
    vec_free(&tables->module_details);
    vec_free(&tables->function_details);
    vec_free(&tables->key);
    vec_free(&tables->rebuilt_module);
}
