// Finds each function's counterpart in the other recording. Addresses do not survive a rebuild, so
// names decide: first the strictest likeness, and then looser ones among those that are left.
#include "analysis/diff/diff.h"

#include "base/text.h"

typedef void key_maker(struct analysis *analysis, uint32_t function, struct buffer *key);

// An address is a name only within one build.
static void exact_key(struct analysis *analysis, uint32_t function, struct buffer *key)
{
    const struct function *known = analysis_function(analysis, function);
    const struct profile_module *module = &analysis_profile(analysis)->modules.items[known->module];
    bool is_unnamed = analysis_function_is_unnamed(analysis, function);
    vec_push(key, is_unnamed);
    if (is_unnamed && module->build_id.size) {
        buffer_uleb(key, known->address);
        buffer_bytes(key, module->build_id.data, module->build_id.size);
    } else {
        buffer_text(key, module->name);
        buffer_text(key, analysis_function_name(analysis, function));
    }
}

// For a renamed program, a new version of a library, or code that moved between modules.
static void name_key(struct analysis *analysis, uint32_t function, struct buffer *key)
{
    text_append(key, analysis_function_name(analysis, function));
}

// The compiler's copies come and go, and are numbered anew: "sort.isra.0", "f() [clone .part.1]".
static void original_key(struct analysis *analysis, uint32_t function, struct buffer *key)
{
    const char *name = analysis_function_name(analysis, function);
    if (!strchr(name, '('))
        name = analysis_function_short_name(analysis, function);
    const char *mark = strstr(name, " [clone ");
    buffer_bytes(key, name, mark ? (size_t)(mark - name) : strlen(name));
}

// For changed parameters.
static void short_name_key(struct analysis *analysis, uint32_t function, struct buffer *key)
{
    text_append(key, analysis_function_short_name(analysis, function));
}

static const struct likeness {
    key_maker *make_key;
    bool is_for_unnamed;
    bool must_be_unique; // Otherwise all the functions with one key are summed.
} likenesses[] = {
    {exact_key, .is_for_unnamed = true},
    {name_key, .must_be_unique = false},
    {original_key, .must_be_unique = true},
    {short_name_key, .must_be_unique = true},
};

struct group {
    uint32_t counts[SIDES], functions[SIDES];
    uint32_t identity;
};

static uint32_t add_identity(struct diff *diff, enum side side, uint32_t function)
{
    struct analysis *analysis = query_analysis(diff->queries[side]);
    vec_push(&diff->identities, {.name = analysis_function_name(analysis, function),
                                 .short_name = analysis_function_short_name(analysis, function),
                                 .module = analysis_function_module_name(analysis, function)});
    return (uint32_t)diff->identities.count - 1;
}

static uint32_t add_pair(struct diff *diff, const struct group *group)
{
    uint32_t number = add_identity(diff, NEW, group->functions[NEW]);
    struct identity *identity = &diff->identities.items[number];
    const char *old_name =
        analysis_function_name(query_analysis(diff->queries[OLD]), group->functions[OLD]);
    if (strcmp(old_name, identity->name) != 0)
        identity->old_name = old_name;
    return number;
}

static bool is_foreign_address(const struct diff *diff, enum side side, uint32_t function)
{
    struct analysis *analysis = query_analysis(diff->queries[side]);
    if (!analysis_function_is_unnamed(analysis, function))
        return false;
    uint32_t module = analysis_function(analysis, function)->module;
    struct span build_id = diff_profile(diff, side)->modules.items[module].build_id;
    vec_each (other, &diff_profile(diff, side == OLD ? NEW : OLD)->modules)
        if (build_id.size && span_equal(build_id, other->build_id))
            return false;
    return true;
}

struct member {
    enum side side;
    uint32_t function, group;
};

// With `is_last`, a group that is all on one side gets an identity too.
static void match_by(struct diff *diff, const struct likeness *likeness, bool is_last)
{
    struct interner keys = {};
    struct buffer key = {};
    VEC(struct group) groups = {};
    VEC(struct member) members = {};
    for (enum side side = OLD; side < SIDES; side++) {
        struct analysis *analysis = query_analysis(diff->queries[side]);
        for (uint32_t function = 0; function < analysis_function_count(analysis); function++) {
            if (diff->identity_of[side][function] ||
                (!likeness->is_for_unnamed && analysis_function_is_unnamed(analysis, function)))
                continue;
            key.count = 0;
            likeness->make_key(analysis, function, &key);
            uint32_t group = interner_add(&keys, buffer_view(&key));
            vec_extend_to(&groups, group + 1);
            groups.items[group].counts[side]++;
            groups.items[group].functions[side] = function;
            vec_push(&members, {side, function, group});
        }
    }
    vec_each (member, &members) {
        struct group *group = &groups.items[member->group];
        uint64_t pairs = (uint64_t)group->counts[OLD] * group->counts[NEW];
        if (!group->identity && (likeness->must_be_unique ? pairs == 1 : pairs > 0)) {
            group->identity = add_pair(diff, group);
        } else if (!group->identity && is_last) {
            group->identity = add_identity(diff, member->side, member->function);
            diff->identities.items[group->identity].is_unmatchable =
                is_foreign_address(diff, member->side, member->function);
        }
        diff->identity_of[member->side][member->function] = group->identity;
    }
    vec_free(&members);
    vec_free(&groups);
    vec_free(&key);
    interner_free(&keys);
}

void diff_match_functions(struct diff *diff)
{
    vec_push(&diff->identities, {});
    for (enum side side = OLD; side < SIDES; side++)
        diff->identity_of[side] = arena_new(
            &diff->arena, uint32_t, analysis_function_count(query_analysis(diff->queries[side])));
    for (size_t i = 0; i < COUNT_OF(likenesses); i++)
        match_by(diff, &likenesses[i], false);
    match_by(diff, &likenesses[0], true);
}
