#include "export/export.h"

#include "base/glob.h"
#include "base/text.h"

static const struct export_format formats[] = {
    {"pprof",
     {"*.pprof", "*.pb.gz"},
     METRIC_SELF,
     .is_binary = true,
     .is_gzipped = true,
     .write = export_pprof},
    {"perfetto",
     {"*.pftrace", "*.perfetto-trace"},
     METRIC_SELF,
     .is_binary = true,
     .write = export_perfetto},
    {"firefox", {"*.json", "*.json.gz"}, METRIC_SELF, .write = export_firefox},
    {"callgrind", {"*.callgrind", "*callgrind.out*"}, METRIC_SELF, .write = export_callgrind},
    {"folded", {"*.folded", "*.collapsed"}, METRIC_SELF, .write = export_folded},
    {"svg", {"*.svg"}, METRIC_RUNNING, .is_for_people = true, .write = export_svg},
    {"html", {"*.html", "*.htm"}, METRIC_RUNNING, .is_for_people = true, .write = export_html},
};

static bool is_implied(const struct export_format *format, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(format->file_names); i++)
        if (format->file_names[i] && glob_match(format->file_names[i], path))
            return true;
    return false;
}

const struct export_format *export_format_find(const char *name, const char *path,
                                               struct error *err)
{
    for (const struct export_format *format = formats; format < formats + COUNT_OF(formats);
         format++)
        if (name ? strcmp(format->name, name) == 0 : is_implied(format, path))
            return format;
    struct buffer known = {};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        buffer_printf(&known, "%s%s", i ? ", " : "", formats[i].name);
    if (name)
        error_set(err, "there is no format '%s'; --to takes %s", name, text_of(&known));
    else
        error_set(err, "choose a format with --to: %s", text_of(&known));
    vec_free(&known);
    return nullptr;
}

void export_note(struct export_job *job, const char *format, ...)
{
    struct arena scratch = {};
    va_list args;
    va_start(args, format);
    interner_add(&job->notes, span_of_text(arena_vprintf(&scratch, format, args)));
    va_end(args);
    arena_free(&scratch);
}

void export_prepare_lines(struct export_job *job)
{
    VEC(uint32_t) functions = {};
    vec_each (item, query_functions(job->query))
        vec_push(&functions, item->function);
    analysis_prepare_sources(job->analysis, functions.items, functions.count);
    bool has_any = false;
    vec_each (function, &functions)
        has_any |= *analysis_function_source(job->analysis, *function).file != 0;
    if (!has_any)
        export_note(job,
                    "No line information was found. Build with -g, or name the folder of the debug "
                    "files with --symbols DIR.");
    vec_free(&functions);
}

struct source_place export_function_source(struct export_job *job, uint32_t function)
{
    if (!job->options.lines)
        return (struct source_place){.file = ""};
    return analysis_function_source(job->analysis, function);
}
