// pprof's profile.proto: one sample a call path, with a value for each metric.
#include "base/text.h"
#include "export/protobuf.h"
#include "export/stack_bytes.h"

// Field numbers, by message.
enum {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE = 2,
    PPROF_MAPPING = 3,
    PPROF_LOCATION = 4,
    PPROF_FUNCTION = 5,
    PPROF_STRING = 6,
    PPROF_TIME_NANOS = 9,
    PPROF_DURATION_NANOS = 10,
    PPROF_PERIOD_TYPE = 11,
    PPROF_PERIOD = 12,
    PPROF_COMMENT = 13,
    PPROF_DEFAULT_SAMPLE_TYPE = 14,
};
enum { VALUE_TYPE = 1, VALUE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2 };
enum { MAPPING_ID = 1, MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_BUILD_ID, MAPPING_HAS_NAMES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_START_LINE };

static const struct sample_type {
    const char *name, *unit;
    enum metric metric;
} sample_types[] = {
    {"calls", "count", METRIC_CALLS},
    {"running", "nanoseconds", METRIC_RUNNING},
    {"wait", "nanoseconds", METRIC_WAIT},
    {"time", "nanoseconds", METRIC_SELF},
};

struct pprof {
    struct export_job *job;
    struct buffer *out;
    struct interner strings;
    uint64_t *module_limits; // Just past the last function of each module; 0 when it has none.
    uint32_t locations;      // Each function has one, with the same id.
};

static void write_string(struct pprof *pprof, uint32_t field, const char *text)
{
    proto_uint(pprof->out, field, interner_add(&pprof->strings, span_of_text(text)) - 1);
}

static void write_value_type(struct pprof *pprof, uint32_t field, const struct sample_type *type)
{
    size_t message = proto_begin(pprof->out, field);
    write_string(pprof, VALUE_TYPE, type->name);
    write_string(pprof, VALUE_UNIT, type->unit);
    proto_end(pprof->out, message);
}

static void write_function(struct pprof *pprof, uint32_t id, uint32_t function,
                           struct source_place place)
{
    struct analysis *analysis = pprof->job->analysis;
    size_t message = proto_begin(pprof->out, PPROF_FUNCTION);
    proto_uint(pprof->out, FUNCTION_ID, id);
    const char *name = analysis_function_name(analysis, function);
    const char *symbol = analysis_function(analysis, function)->symbol;
    write_string(pprof, FUNCTION_NAME, name);
    if (strcmp(name, symbol) != 0) // Where the two are equal, pprof rewrites the name.
        write_string(pprof, FUNCTION_SYSTEM_NAME, symbol);
    write_string(pprof, FUNCTION_FILE, place.file);
    proto_uint(pprof->out, FUNCTION_START_LINE, place.line);
    proto_end(pprof->out, message);
}

static void write_location(void *context, uint32_t function, struct buffer *frame)
{
    struct pprof *pprof = context;
    struct buffer *out = pprof->out;
    const struct function *code = analysis_function(pprof->job->analysis, function);
    struct source_place place = export_function_source(pprof->job, function);
    uint32_t id = ++pprof->locations;
    write_function(pprof, id, function, place);

    size_t location = proto_begin(out, PPROF_LOCATION);
    proto_uint(out, LOCATION_ID, id);
    proto_uint(out, LOCATION_MAPPING, code->module);
    proto_uint(out, LOCATION_ADDRESS, code->address);
    size_t line = proto_begin(out, LOCATION_LINE);
    proto_uint(out, LINE_FUNCTION, id);
    proto_uint(out, LINE_NUMBER, place.line);
    proto_end(out, line);
    proto_end(out, location);

    uint64_t *limit = &pprof->module_limits[code->module];
    *limit = max_u64(*limit, code->address + 1);
    buffer_uleb(frame, id);
}

static void write_sample(void *context, const struct call_node *node, struct span stack)
{
    struct buffer *out = ((struct pprof *)context)->out;
    if (!node->cost.calls && !node->cost.self_ns)
        return;
    size_t sample = proto_begin(out, PPROF_SAMPLE);
    proto_bytes(out, SAMPLE_LOCATIONS, stack);
    size_t values = proto_begin(out, SAMPLE_VALUES);
    for (size_t i = 0; i < COUNT_OF(sample_types); i++)
        buffer_uleb(out, metric_own(sample_types[i].metric, &node->cost));
    proto_end(out, values);
    proto_end(out, sample);
}

// Each module sits at the addresses that it was linked for. Since it has names, pprof does not go
// looking for the file.
static void write_mapping(struct pprof *pprof, uint32_t number, const struct profile_module *module)
{
    struct buffer build_id = {};
    for (size_t i = 0; i < module->build_id.size; i++)
        buffer_printf(&build_id, "%02x", module->build_id.data[i]);
    size_t mapping = proto_begin(pprof->out, PPROF_MAPPING);
    proto_uint(pprof->out, MAPPING_ID, number);
    proto_uint(pprof->out, MAPPING_LIMIT, pprof->module_limits[number]);
    write_string(pprof, MAPPING_FILE, module->path);
    write_string(pprof, MAPPING_BUILD_ID, text_of(&build_id));
    proto_uint(pprof->out, MAPPING_HAS_NAMES, true);
    proto_end(pprof->out, mapping);
    vec_free(&build_id);
}

// pprof takes the first mapping for the program.
static void write_mappings(struct pprof *pprof, const struct profile *profile)
{
    for (int is_system = 0; is_system < 2; is_system++)
        for (uint32_t m = 1; m < profile->modules.count; m++)
            if (pprof->module_limits[m] && profile->modules.items[m].is_system == is_system)
                write_mapping(pprof, m, &profile->modules.items[m]);
}

static void write_description(struct pprof *pprof, const struct profile *profile)
{
    const struct query_extent *extent = query_extent(pprof->job->query);
    const struct sample_type *time = &sample_types[COUNT_OF(sample_types) - 1], *chosen = time;
    for (const struct sample_type *type = sample_types; type <= time; type++) {
        write_value_type(pprof, PPROF_SAMPLE_TYPE, type);
        if (type->metric == pprof->job->options.metric)
            chosen = type;
    }
    write_string(pprof, PPROF_DEFAULT_SAMPLE_TYPE, chosen->name);
    write_value_type(pprof, PPROF_PERIOD_TYPE, time);
    proto_uint(pprof->out, PPROF_PERIOD, 1);
    proto_uint(pprof->out, PPROF_TIME_NANOS, profile->run.started_unix_ns + extent->start_ns);
    proto_uint(pprof->out, PPROF_DURATION_NANOS, extent->captured_ns);
    write_string(pprof, PPROF_COMMENT, profile->run.command);
    vec_each (note, query_notes(pprof->job->query))
        write_string(pprof, PPROF_COMMENT, *note);
}

bool export_pprof(struct export_job *job, struct error *)
{
    static const struct stack_encoding encoding = {write_location, true, write_sample};
    const struct profile *profile = analysis_profile(job->analysis);
    struct pprof pprof = {
        .job = job,
        .out = &job->sink.out,
        .module_limits = memory_zeroed(profile->modules.count, sizeof(uint64_t)),
    };
    interner_add(&pprof.strings, span_of_text("")); // The format puts this one first.
    each_encoded_stack(job, &encoding, &pprof);
    write_mappings(&pprof, profile);
    write_description(&pprof, profile);
    vec_each (text, &pprof.strings.keys)
        proto_text(pprof.out, PPROF_STRING, (const char *)text->data);
    interner_free(&pprof.strings);
    free(pprof.module_limits);
    return true;
}
