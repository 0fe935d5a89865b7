#include "analysis/selection.h"

#include "base/glob.h"
#include "base/text.h"
#include "base/units.h"

typedef bool option_parser(struct selection *, void *field, const char *value, struct error *err);

static bool parse_number(struct selection *, void *field, const char *value, struct error *err)
{
    uint64_t number;
    if (!parse_count(value, &number) || number == 0 || number > UINT32_MAX)
        return error_set(err, "'%s' is not a number from 1 up", value);
    *(uint32_t *)field = (uint32_t)number;
    return true;
}

static bool parse_edge(struct selection *selection, void *field, const char *value,
                       struct error *err)
{
    if (!parse_duration(value, field, err))
        return false;
    selection->has_until |= field == &selection->until_ns;
    if (selection->has_until && selection->until_ns <= selection->from_ns)
        return error_set(err, "--until must be later than --from, or than the launch");
    return true;
}

static bool parse_pattern(struct selection *selection, void *field, const char *value,
                          struct error *)
{
    vec_push((struct patterns *)field, arena_text(&selection->texts, span_of_text(value)));
    return true;
}

static bool parse_frame(struct selection *selection, void *field, const char *value,
                        struct error *err)
{
    const char *colon = strrchr(value, ':');
    selection->frame_rank = 1;
    if (!colon || (strcmp(colon, ":worst") != 0 &&
                   !parse_number(selection, &selection->frame_rank, colon + 1, err)))
        return error_set(err, "write '%s:worst', or ':2' for the second worst", value);
    *(const char **)field = arena_printf(&selection->texts, "%.*s", (int)(colon - value), value);
    return true;
}

static const struct selection_option {
    const char *name;
    option_parser *parse;
    size_t offset;
} options[] = {
    {"snapshot", parse_number, offsetof(struct selection, snapshot)},
    {"from", parse_edge, offsetof(struct selection, from_ns)},
    {"until", parse_edge, offsetof(struct selection, until_ns)},
    {"process", parse_pattern, offsetof(struct selection, processes)},
    {"thread", parse_pattern, offsetof(struct selection, threads)},
    {"fiber", parse_pattern, offsetof(struct selection, fibers)},
    {"task", parse_pattern, offsetof(struct selection, tasks)},
    {"frame", parse_frame, offsetof(struct selection, frame)},
    {"module", parse_pattern, offsetof(struct selection, modules)},
    {"function", parse_pattern, offsetof(struct selection, functions)},
    {"thread-id", parse_number, offsetof(struct selection, thread_id)},
    {"function-id", parse_number, offsetof(struct selection, function_id)},
};

static const struct selection_option *find_option(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (strcmp(options[i].name, name) == 0)
            return &options[i];
    return nullptr;
}

bool selection_has_option(const char *name)
{
    return find_option(name);
}

bool selection_set(struct selection *selection, const char *name, const char *value,
                   struct error *err)
{
    const struct selection_option *option = find_option(name);
    if (!option)
        return error_set(err, "there is no selection called '%s'", name);
    struct buffer given = {};
    buffer_printf(&given, "%s%s--%s ", selection->given ? selection->given : "",
                  selection->given ? " " : "", name);
    text_append_shell_word(&given, value);
    selection->given = arena_text(&selection->texts, buffer_view(&given));
    vec_free(&given);
    return option->parse(selection, (char *)selection + option->offset, value, err) ||
           error_prefix(err, "--%s", name);
}

void selection_free(struct selection *selection)
{
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].parse == parse_pattern)
            free(((struct patterns *)((char *)selection + options[i].offset))->items);
    arena_free(&selection->texts);
    *selection = (struct selection){};
}

bool patterns_match(const struct patterns *patterns, const char *text)
{
    vec_each (pattern, patterns)
        if (glob_match(*pattern, text))
            return true;
    return patterns->count == 0;
}
