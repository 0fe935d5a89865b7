#include "export/firefox/firefox.h"

#include "base/text.h"
#include "os/clock.h"

// About as many as the profiler's page handles without stalling.
enum { SAMPLE_BUDGET = 1000000 };

// Draining comes first, so that the comma is still there for firefox_end_list.
void firefox_number(struct firefox *firefox, uint64_t value)
{
    sink_drain(&firefox->job->sink);
    text_append_decimal(firefox->out, value);
    vec_push(firefox->out, ',');
}

void firefox_milliseconds(struct firefox *firefox, uint64_t ns)
{
    struct buffer *out = firefox->out;
    sink_drain(&firefox->job->sink);
    int exponent = 6;
    for (; exponent && ns % 10 == 0; exponent--)
        ns /= 10;
    text_append_decimal(out, ns);
    if (exponent)
        buffer_bytes(out, (char[]){'e', '-', (char)('0' + exponent)}, 3);
    vec_push(out, ',');
}

void firefox_string(struct firefox *firefox, const char *text)
{
    firefox_number(firefox, interner_add(&firefox->strings, span_of_text(text)) - 1);
}

void firefox_end_list(struct firefox *firefox)
{
    struct buffer *out = firefox->out;
    out->count -= out->items[out->count - 1] == ',';
    text_append(out, "],");
}

void firefox_constant_column(struct firefox *firefox, const char *name, const char *value,
                             size_t count)
{
    buffer_printf(firefox->out, "\"%s\":[", name);
    while (count--) {
        text_append(firefox->out, value);
        vec_push(firefox->out, ',');
    }
    firefox_end_list(firefox);
}

// In the order of enum firefox_category. The profiler can hide the category that is called Idle.
static const char categories[] =
    "\"categories\":["
    "{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]},"
    "{\"name\":\"Program\",\"color\":\"yellow\",\"subcategories\":[\"Other\"]},"
    "{\"name\":\"System library\",\"color\":\"orange\",\"subcategories\":[\"Other\"]},"
    "{\"name\":\"Idle\",\"color\":\"transparent\",\"subcategories\":[\"Waiting\"]}],";

static const char marker_schema[] =
    "\"markerSchema\":[{\"name\":\"Span\","
    "\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],"
    "\"chartLabel\":\"{marker.data.name}\",\"tableLabel\":\"{marker.data.name}\","
    "\"tooltipLabel\":\"{marker.name}: {marker.data.name}\",\"fields\":["
    "{\"key\":\"name\",\"label\":\"Name\",\"format\":\"unique-string\"},"
    "{\"key\":\"running\",\"label\":\"Running\",\"format\":\"duration\"},"
    "{\"key\":\"waker\",\"label\":\"Woken by thread\",\"format\":\"string\"}]}],";

static void write_notes(struct firefox *firefox)
{
    text_append(firefox->out, "\"extra\":[{\"entries\":[");
    vec_each (note, query_notes(firefox->job->query)) {
        text_append(firefox->out, "{\"label\":\"Note\",\"format\":\"string\",\"value\":");
        text_append_json(firefox->out, *note);
        text_append(firefox->out, "},");
    }
    firefox_end_list(firefox);
    text_append(firefox->out, "\"label\":\"weft\"}],");
}

static void write_meta(struct firefox *firefox, const struct profile *profile)
{
    struct buffer *out = firefox->out;
    const struct query_extent *extent = query_extent(firefox->job->query);
    text_append(out, "\"meta\":{\"version\":36,\"preprocessedProfileVersion\":70,"
                     "\"processType\":0,\"stackwalk\":1,\"symbolicated\":true,"
                     "\"symbolicationNotSupported\":true,\"usesOnlyOneStackType\":true,"
                     "\"sourceCodeIsNotOnSearchfox\":true,\"importedFrom\":\"weft\",");
    text_append(
        out, "\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"µs\"},");
    text_append(out, categories);
    text_append(out, marker_schema);
    write_notes(firefox);
    text_append(out, "\"interval\":");
    firefox_milliseconds(firefox, firefox->interval_ns);
    text_append(out, "\"startTime\":");
    firefox_number(firefox, profile->run.started_unix_ns / NS_PER_MS);
    text_append(out, "\"profilingStartTime\":");
    firefox_milliseconds(firefox, extent->start_ns);
    text_append(out, "\"profilingEndTime\":");
    firefox_milliseconds(firefox, extent->end_ns);
    text_append(out, "\"logicalCPUs\":");
    firefox_number(firefox, profile->run.cores);
    text_append(out, "\"product\":");
    text_append_json(out, profile->run.command);
    text_append(out, "}");
}

// The profiler's library n is module n + 1.
static void write_libraries(struct firefox *firefox, const struct profile *profile)
{
    struct buffer *out = firefox->out;
    text_append(out, "\"libs\":[");
    for (size_t m = 1; m < profile->modules.count; m++) {
        const struct profile_module *module = &profile->modules.items[m];
        const char *const fields[][2] = {{"name", module->name},
                                         {"debugName", module->name},
                                         {"path", module->path},
                                         {"debugPath", module->path}};
        text_append(out, "{\"arch\":\"x86_64\",\"breakpadId\":\"\"");
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            buffer_printf(out, ",\"%s\":", fields[i][0]);
            text_append_json(out, fields[i][1]);
        }
        text_append(out, ",\"codeId\":\"");
        for (size_t i = 0; i < module->build_id.size; i++)
            buffer_printf(out, "%02x", module->build_id.data[i]);
        text_append(out, "\"},");
    }
    firefox_end_list(firefox);
}

static void write_strings(struct firefox *firefox)
{
    text_append(firefox->out, "\"stringArray\":[");
    vec_each (text, &firefox->strings.keys) {
        text_append_json(firefox->out, (const char *)text->data);
        vec_push(firefox->out, ',');
    }
    firefox_end_list(firefox);
    firefox->out->count--;
}

// The profiler honours weights for one thread, but merely counts samples when several are selected.
// With many samples of one interval for each that is shorter, the counts are true enough too.
static uint64_t choose_interval(const struct samples *samples)
{
    enum { FULL_SAMPLES_EACH = 50, SHORTEST_NS = 10000 };
    double count = 0, all_ns = 0;
    vec_each (thread, &samples->threads) {
        count += (double)thread->count;
        vec_each (sample, thread)
            all_ns += (double)sample->run_ns + (double)sample->wait_ns;
    }
    double wanted =
        count * FULL_SAMPLES_EACH < SAMPLE_BUDGET ? count * FULL_SAMPLES_EACH : SAMPLE_BUDGET;
    uint64_t interval_ns = SHORTEST_NS;
    for (int step = 0; (double)interval_ns * wanted < all_ns && interval_ns < UINT64_MAX / 8;
         step++)
        interval_ns = step % 3 == 1 ? interval_ns / 2 * 5 : interval_ns * 2; // 1, 2, 5, 10...
    return interval_ns;
}

bool export_firefox(struct export_job *job, struct error *)
{
    const struct profile *profile = analysis_profile(job->analysis);
    struct firefox firefox = {
        .job = job,
        .out = &job->sink.out,
        .running_stacks = memory_zeroed(profile->paths.count, sizeof(uint32_t)),
        .waiting_stacks = memory_zeroed(profile->paths.count, sizeof(uint32_t)),
    };
    samples_collect(&firefox.samples, job->query, SAMPLE_BUDGET);
    if (firefox.samples.slices_per_sample > 1)
        export_note(job,
                    "Neighbouring slices were summed, to keep the profile small enough to open. "
                    "--from and --until give a part of it in full detail.");
    firefox.interval_ns = choose_interval(&firefox.samples);
    firefox_number_stacks(&firefox);
    text_append(firefox.out, "{");
    write_libraries(&firefox, profile);
    firefox_write_threads(&firefox);
    text_append(firefox.out, "\"shared\":{");
    firefox_write_tables(&firefox);
    write_strings(&firefox);
    text_append(firefox.out, "},");
    write_meta(&firefox, profile);
    text_append(firefox.out, "}\n");

    samples_free(&firefox.samples);
    interner_free(&firefox.strings);
    free(firefox.running_stacks);
    free(firefox.waiting_stacks);
    vec_free(&firefox.stacks);
    vec_free(&firefox.functions);
    return true;
}
