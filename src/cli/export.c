#include "export/export.h"
#include "cli/command.h"
#include "cli/options.h"
#include "os/output.h"
#include "os/terminal.h"

struct request {
    const char *input, *output, *format_name, *metric_name, *symbols;
    const struct export_format *format;
    struct export_options options;
    struct selection selection;
};

static bool parse_options(struct request *request, int argc, char **argv, struct error *err)
{
    static const struct option options[] = {
        {"to", required_argument, nullptr, 't'},
        {"output", required_argument, nullptr, 'o'},
        {"metric", required_argument, nullptr, 'm'},
        {"lines", no_argument, nullptr, 'l'},
        {"source", no_argument, nullptr, 'c'},
        {"symbols", required_argument, nullptr, 's'},
        SELECTION_OPTIONS,
        {},
    };
    for (int option;
         (option = next_option(argc, argv, ":o:", options, &request->selection, err)) != -1;) {
        if (option == 't')
            request->format_name = optarg;
        else if (option == 'o')
            request->output = optarg;
        else if (option == 'm')
            request->metric_name = optarg;
        else if (option == 'l')
            request->options.lines = true;
        else if (option == 'c')
            request->options.source = true;
        else if (option == 's')
            request->symbols = optarg;
        else
            return false;
    }
    if (argc - optind > 1)
        return error_set(err, "export takes one recording; `weft merge` makes one out of several");
    request->input = argv[optind];
    return true;
}

static bool check_request(struct request *request, struct error *err)
{
    request->format =
        export_format_find(request->format_name, request->output ? request->output : "", err);
    if (!request->format)
        return false;
    if (!request->output)
        return error_set(err, "name the file to write with -o OUT, or stdout with -o -");
    if (request->format->is_binary && strcmp(request->output, "-") == 0 &&
        os_terminal_of(stdout).is_terminal)
        return error_set(err, "%s is a binary format; name a file with -o", request->format->name);
    if (request->options.source && request->format->write != export_html)
        return error_set(err, "only --to html holds source code, so leave out --source");
    request->options.metric = request->format->default_metric;
    return !request->metric_name ||
           metric_parse(request->metric_name, &request->options.metric, err);
}

// Most formats have no place for notes, so the user is told them here.
static bool write_export(const struct request *request, struct export_job *job, struct error *err)
{
    bool is_written = false;
    if (query_call_tree(job->query)->nodes.count == 1 &&
        analysis_profile(job->analysis)->slices.count)
        error_set(err, "the selection is empty, so %s was not written", request->output);
    else if (sink_open(&job->sink, request->output, request->format->is_gzipped, err))
        is_written = sink_close(&job->sink, request->format->write(job, err), err);
    vec_each (note, query_notes(job->query))
        print_message("%s", *note);
    vec_each (note, &job->notes.keys)
        print_message("%s", (const char *)note->data);
    return is_written;
}

static bool export_recording(struct request *request, struct error *err)
{
    const char *input = choose_recording(&request->selection.texts, request->input,
                                         !request->format->is_for_people, err);
    if (!input)
        return false;
    if (os_is_same_file(input, request->output))
        return error_set(err, "%s is the recording itself; give -o another name", request->output);
    struct export_job job = {.analysis = analysis_open(input, request->symbols, err),
                             .options = request->options};
    if (!job.analysis)
        return false;
    job.query = query_new(job.analysis, &request->selection);
    if (job.options.lines)
        export_prepare_lines(&job);
    bool is_written = write_export(request, &job, err);
    interner_free(&job.notes);
    query_free(job.query);
    analysis_close(job.analysis);
    return is_written;
}

static int run_export(int argc, char **argv)
{
    struct request request = {};
    struct error err;
    int status = 0;
    if (!parse_options(&request, argc, argv, &err) || !check_request(&request, &err))
        status = 2;
    else if (!export_recording(&request, &err))
        status = 1;
    if (status)
        print_message("%s", err.message);
    selection_free(&request.selection);
    return status;
}

const struct command export_command = {
    .name = "export",
    .summary = "Write a recording in another tool's format, or as a picture",
    .help =
        "Usage: weft export [FILE] --to FORMAT -o OUT [options] [selection]\n\n"
        "Formats, and the names of OUT that make --to unnecessary:\n"
        "  pprof      *.pb.gz       For `go tool pprof`\n"
        "  perfetto   *.pftrace     A timeline for ui.perfetto.dev\n"
        "  firefox    *.json.gz     For profiler.firefox.com\n"
        "  callgrind  *.callgrind   For KCachegrind and callgrind_annotate\n"
        "  folded     *.folded      Stacks with self nanoseconds, for speedscope\n"
        "  svg        *.svg         A flame graph that zooms and searches in a browser\n"
        "  html       *.html        The page of `weft view`, as one file to send\n\n"
        "Options:\n"
        "  -o, --output OUT      The file to write, or - for stdout\n"
        "  --metric M            What folded holds, and pprof, perfetto and svg open on:\n"
        "                        self, running (the default for svg), wait or calls\n"
        "  --lines               Add each function's source file and line\n"
        "  --source              Put the heaviest functions' source code in the html page\n"
        "  --symbols DIR         Also look for symbol files here\n\n" SELECTION_HELP "\nExamples:\n"
        "  weft export run.weft -o flame.svg\n"
        "  weft export run.weft --to pprof -o run.pb.gz --thread 'worker*'\n",
    .run = run_export,
};
