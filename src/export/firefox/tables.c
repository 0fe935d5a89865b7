// The tables that all threads share: stacks, frames, functions, and their libraries and sources.
#include "export/firefox/firefox.h"

#include "base/text.h"

enum { NEEDS_RUNNING = 1, NEEDS_WAITING = 2 };

static uint8_t *find_needed_stacks(const struct firefox *firefox, const struct profile *profile)
{
    uint8_t *needs = memory_zeroed(profile->paths.count, 1);
    vec_each (thread, &firefox->samples.threads)
        vec_each (sample, thread)
            needs[sample->path] |=
                (sample->run_ns ? NEEDS_RUNNING : 0) | (sample->wait_ns ? NEEDS_WAITING : 0);
    for (size_t path = profile->paths.count; --path;)
        if (needs[path])
            needs[profile->paths.items[path].parent] |= NEEDS_RUNNING;
    return needs;
}

// Tasks and fibers are no frames. Time on one of their markers is outside any function.
static uint32_t function_of_path(const struct analysis *analysis, const struct profile_path *path)
{
    if (path->kind == PROFILE_PATH_UNPLACED)
        return FUNCTION_UNPLACED;
    return analysis_function_of(analysis, path->function);
}

static uint32_t add_stack(struct firefox *firefox, uint32_t frame, uint32_t parent)
{
    uint32_t number = (uint32_t)firefox->stacks.count + 1;
    vec_push(&firefox->stacks, {frame, parent ? number - parent : 0});
    return number;
}

void firefox_number_stacks(struct firefox *firefox)
{
    struct analysis *analysis = firefox->job->analysis;
    const struct profile *profile = analysis_profile(analysis);
    uint8_t *needs = find_needed_stacks(firefox, profile);
    uint32_t *numbers = memory_zeroed(analysis_function_count(analysis), sizeof *numbers);
    for (size_t p = 0; p < profile->paths.count; p++) {
        if (!needs[p])
            continue;
        const struct profile_path *path = &profile->paths.items[p];
        uint32_t function = function_of_path(analysis, path);
        if (!numbers[function]) {
            vec_push(&firefox->functions, function);
            numbers[function] = (uint32_t)firefox->functions.count;
        }
        uint32_t frame = 2 * (numbers[function] - 1);
        bool is_root =
            function < FUNCTION_FIRST_REAL ||
            function_of_path(analysis, &profile->paths.items[path->parent]) == FUNCTION_OUTSIDE;
        uint32_t parent = is_root ? 0 : firefox->running_stacks[path->parent];
        if (needs[p] & NEEDS_RUNNING)
            firefox->running_stacks[p] = add_stack(firefox, frame, parent);
        if (needs[p] & NEEDS_WAITING)
            firefox->waiting_stacks[p] = add_stack(firefox, frame + 1, parent);
    }
    free(numbers);
    free(needs);
}

// `number` counts from 1, and the profiler's indexes from 0.
static void write_index(struct firefox *firefox, uint32_t number, const char *none)
{
    if (number)
        firefox_number(firefox, number - 1);
    else
        buffer_printf(firefox->out, "%s,", none);
}

static void end_table(struct firefox *firefox, size_t length)
{
    buffer_printf(firefox->out, "\"length\":%zu},", length);
}

static void write_stacks(struct firefox *firefox)
{
    text_append(firefox->out, "\"stackTable\":{\"frame\":[");
    vec_each (stack, &firefox->stacks)
        firefox_number(firefox, stack->frame);
    firefox_end_list(firefox);
    text_append(firefox->out, "\"prefixOffset\":[");
    vec_each (stack, &firefox->stacks)
        firefox_number(firefox, stack->prefix_offset);
    firefox_end_list(firefox);
    end_table(firefox, firefox->stacks.count);
}

static uint32_t module_of(const struct firefox *firefox, size_t function_index)
{
    return analysis_function(firefox->job->analysis, firefox->functions.items[function_index])
        ->module;
}

static void write_frames(struct firefox *firefox, const struct profile *profile)
{
    static const char *const constants[][2] = {
        {"address", "-1"},        {"inlineDepth", "0"},         {"subcategory", "0"},
        {"nativeSymbol", "null"}, {"innerWindowID", "0"},       {"line", "null"},
        {"column", "null"},       {"originalLocation", "null"},
    };
    size_t count = 2 * firefox->functions.count;
    text_append(firefox->out, "\"frameTable\":{\"func\":[");
    for (size_t frame = 0; frame < count; frame++)
        firefox_number(firefox, frame / 2);
    firefox_end_list(firefox);
    text_append(firefox->out, "\"lib\":[");
    for (size_t frame = 0; frame < count; frame++)
        write_index(firefox, module_of(firefox, frame / 2), "-1");
    firefox_end_list(firefox);
    text_append(firefox->out, "\"category\":[");
    for (size_t index = 0; index < firefox->functions.count; index++) {
        uint32_t module = module_of(firefox, index);
        bool is_system = profile->modules.items[module].is_system;
        firefox_number(firefox, !module     ? CATEGORY_OTHER
                                : is_system ? CATEGORY_SYSTEM
                                            : CATEGORY_PROGRAM);
        firefox_number(firefox, CATEGORY_IDLE);
    }
    firefox_end_list(firefox);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        firefox_constant_column(firefox, constants[i][0], constants[i][1], count);
    end_table(firefox, count);
}

static void write_functions(struct firefox *firefox, struct interner *files)
{
    static const char *const constants[][2] = {{"isJS", "false"},
                                               {"relevantForJS", "false"},
                                               {"columnNumber", "null"},
                                               {"originalLocation", "null"}};
    text_append(firefox->out, "\"funcTable\":{\"name\":[");
    vec_each (function, &firefox->functions)
        firefox_string(firefox, analysis_function_name(firefox->job->analysis, *function));
    firefox_end_list(firefox);
    text_append(firefox->out, "\"resource\":[");
    for (size_t index = 0; index < firefox->functions.count; index++)
        write_index(firefox, module_of(firefox, index), "-1");
    firefox_end_list(firefox);
    text_append(firefox->out, "\"source\":[");
    vec_each (function, &firefox->functions) {
        const char *file = export_function_source(firefox->job, *function).file;
        write_index(firefox, *file ? interner_add(files, span_of_text(file)) : 0, "null");
    }
    firefox_end_list(firefox);
    text_append(firefox->out, "\"lineNumber\":[");
    vec_each (function, &firefox->functions) {
        uint32_t line = export_function_source(firefox->job, *function).line;
        write_index(firefox, line ? line + 1 : 0, "null");
    }
    firefox_end_list(firefox);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        firefox_constant_column(firefox, constants[i][0], constants[i][1],
                                firefox->functions.count);
    end_table(firefox, firefox->functions.count);
}

// One resource a module, all of the type "library".
static void write_resources(struct firefox *firefox, const struct profile *profile)
{
    size_t count = profile->modules.count - 1;
    text_append(firefox->out, "\"resourceTable\":{\"name\":[");
    for (size_t module = 1; module <= count; module++)
        firefox_string(firefox, profile->modules.items[module].name);
    firefox_end_list(firefox);
    firefox_constant_column(firefox, "host", "null", count);
    firefox_constant_column(firefox, "type", "1", count);
    end_table(firefox, count);
}

static void write_sources(struct firefox *firefox, const struct interner *files)
{
    static const char *const constants[][2] = {{"id", "null"},
                                               {"startLine", "1"},
                                               {"startColumn", "1"},
                                               {"sourceMapURL", "null"},
                                               {"content", "null"}};
    text_append(firefox->out, "\"sources\":{\"filename\":[");
    vec_each (file, &files->keys)
        firefox_string(firefox, (const char *)file->data);
    firefox_end_list(firefox);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        firefox_constant_column(firefox, constants[i][0], constants[i][1], files->keys.count);
    end_table(firefox, files->keys.count);
}

void firefox_write_tables(struct firefox *firefox)
{
    const struct profile *profile = analysis_profile(firefox->job->analysis);
    struct interner files = {};
    write_stacks(firefox);
    write_frames(firefox, profile);
    write_functions(firefox, &files);
    write_resources(firefox, profile);
    write_sources(firefox, &files);
    text_append(firefox->out,
                "\"nativeSymbols\":{\"libIndex\":[],\"address\":[],\"name\":[],\"functionSize\":[],"
                "\"length\":0},"
                "\"sourceLocationTable\":{\"source\":[],\"line\":[],\"column\":[],\"length\":0},");
    interner_free(&files);
}
