#include "base/text.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/text/diff_text.h"
#include "export/diff_svg.h"
#include "os/output.h"
#include "os/thread.h"

enum { EXIT_GREW = 1, EXIT_CANNOT_COMPARE = 2, DEFAULT_LIMIT = 30 };

struct request {
    const char *symbols, *svg, *metric_name;
    bool is_json;
    uint64_t limit;
    enum metric metric;
    struct selection selection;
    struct diff_result result;
    struct arena paths;
};

struct input {
    const char *path, *symbols;
    struct selection selection; // Borrows the request's patterns.
    struct analysis *analysis;
    struct query *query;
    struct error err;
};

static bool take_percent(const char *option, uint64_t *share, struct error *err)
{
    double percent;
    if (!parse_percent(optarg, &percent))
        return error_set(err, "%s takes a percentage such as 5 or 0.5, not '%s'", option, optarg);
    *share = (uint64_t)(percent * (double)GATE_PERCENT + 0.5);
    return true;
}

static bool take_option(struct request *request, int option, struct error *err)
{
    struct diff_result *result = &request->result;
    switch (option) {
    case 'v':
        return (result->view = diff_view_find(optarg, err));
    case 'j':
        return request->is_json = true;
    case 'm':
        request->metric_name = optarg;
        return metric_parse(optarg, &request->metric, err);
    case 'f':
        result->is_gated = true;
        return take_percent("--fail-over", &result->limits.growth, err);
    case 's':
        return take_percent("--min-share", &result->limits.min_share, err);
    case 'n':
        return parse_count(optarg, &request->limit) ||
               error_set(err, "--limit takes a number of rows, not '%s'", optarg);
    case 'a':
        request->limit = 0;
        return true;
    case 'g':
        return (request->svg = optarg);
    case 'y':
        return (request->symbols = optarg);
    default:
        return false;
    }
}

static bool parse_request(struct request *request, int argc, char **argv, struct error *err)
{
    static const struct option options[] = {
        {"view", required_argument, nullptr, 'v'},
        {"json", no_argument, nullptr, 'j'},
        {"metric", required_argument, nullptr, 'm'},
        {"fail-over", required_argument, nullptr, 'f'},
        {"min-share", required_argument, nullptr, 's'},
        {"limit", required_argument, nullptr, 'n'},
        {"all", no_argument, nullptr, 'a'},
        {"svg", required_argument, nullptr, 'g'},
        {"symbols", required_argument, nullptr, 'y'},
        SELECTION_OPTIONS,
        {},
    };
    for (int option;
         (option = next_option(argc, argv, ":v:n:a", options, &request->selection, err)) != -1;)
        if (!take_option(request, option, err))
            return false;
    if (argc - optind != SIDES)
        return error_set(err, "diff takes two recordings: weft diff OLD NEW");
    request->result.labels[OLD] = argv[optind];
    request->result.labels[NEW] = argv[optind + 1];
    if (!request->metric_name)
        request->metric =
            request->result.is_gated ? METRIC_CALLS : request->result.view->default_metric;
    return true;
}

// A file that really has such a name as "run:2" is taken whole.
static bool parse_label(struct request *request, const char *label, struct input *input,
                        struct error *err)
{
    *input = (struct input){label, request->symbols, .selection = request->selection};
    const char *colon = strrchr(label, ':');
    uint64_t snapshot;
    if (colon && parse_count(colon + 1, &snapshot) && !os_file_exists(label)) {
        if (snapshot == 0 || snapshot > UINT32_MAX)
            return error_set(err, "%s: snapshots are numbered from 1", label);
        input->selection.snapshot = (uint32_t)snapshot;
        input->path = arena_printf(&request->paths, "%.*s", (int)(colon - label), label);
    }
    if (request->svg && os_is_same_file(input->path, request->svg))
        return error_set(err, "%s is a recording; give --svg another name", request->svg);
    return true;
}

static void open_input(void *inputs, size_t side, size_t)
{
    struct input *input = (struct input *)inputs + side;
    input->analysis = analysis_open(input->path, input->symbols, &input->err);
    if (!input->analysis)
        return;
    input->query = query_new(input->analysis, &input->selection);
    query_call_tree(input->query);
}

static bool check_input(const struct input *input, struct error *err)
{
    if (!input->analysis)
        return error_set(err, "%s", input->err.message);
    uint32_t wanted = input->selection.snapshot, last = 0;
    vec_each (slice, &analysis_profile(input->analysis)->slices)
        last = (uint32_t)max_u64(last, slice->snapshot);
    return wanted <= last || error_set(err, "%s has no snapshot %u; it has %u", input->path,
                                       (unsigned)wanted, (unsigned)last);
}

static void add_query_notes(struct diff_result *result)
{
    const struct notes *notes[SIDES] = {query_notes(result->diff.queries[OLD]),
                                        query_notes(result->diff.queries[NEW])};
    struct interner of_side[SIDES] = {};
    for (enum side side = OLD; side < SIDES; side++)
        vec_each (note, notes[side])
            interner_add(&of_side[side], span_of_text(*note));
    vec_each (note, notes[OLD])
        diff_note(&result->diff, "%s: %s",
                  interner_find(&of_side[NEW], span_of_text(*note)) ? "Both" : "Old", *note);
    vec_each (note, notes[NEW])
        if (!interner_find(&of_side[OLD], span_of_text(*note)))
            diff_note(&result->diff, "New: %s", *note);
    interner_free(&of_side[OLD]);
    interner_free(&of_side[NEW]);
}

static void write_json(const struct diff_result *result)
{
    const struct row_type rows = {sizeof(struct diff_row), result->view->columns};
    const struct row_type functions = {sizeof(struct diff_row), diff_flat_view->columns};
    const struct notes *notes = &result->diff.notes;
    struct diff_row whole = diff_whole_row(&result->diff);
    struct buffer out = {};
    text_append(&out, "{");
    rows_write_json("rows", &rows, (struct row_list){result->rows.items, result->rows.count}, &out,
                    stdout);
    text_append(&out, ",\n");
    rows_write_json("notes", &note_type, (struct row_list){notes->items, notes->count}, &out,
                    stdout);
    text_append(&out, ",\n");
    rows_write_json("regressions", &functions,
                    (struct row_list){result->regressions.items, result->regressions.count}, &out,
                    stdout);
    text_append(&out, ",\n\"whole\":");
    row_write_json(functions.columns, &whole, &out);
    buffer_printf(&out, ",\n\"view\":\"%s\",\"metric\":\"%s\",\"comparable\":%s}\n",
                  result->view->name, metric_name(result->diff.metric),
                  result->is_comparable ? "true" : "false");
    fwrite(out.items, 1, out.count, stdout);
    vec_free(&out);
}

static bool write_svg(struct diff_result *result, const char *path, struct error *err)
{
    struct sink sink;
    if (!sink_open(&sink, path, false, err))
        return false;
    export_diff_svg(
        &result->diff,
        arena_printf(&result->diff.arena, "%s → %s", result->labels[OLD], result->labels[NEW]),
        &sink);
    return sink_close(&sink, true, err);
}

static bool compare(struct request *request, const struct input inputs[SIDES], struct error *err)
{
    struct diff_result *result = &request->result;
    diff_init(&result->diff, inputs[OLD].query, inputs[NEW].query, request->metric);
    result->is_comparable = diff_check_comparable(&result->diff);
    if (result->is_gated && result->is_comparable)
        result->regressions = diff_regressions(&result->diff, result->limits);
    if (request->svg && !write_svg(result, request->svg, err))
        return false;
    if (request->svg && strcmp(request->svg, "-") == 0)
        return true;
    result->rows = diff_build(&result->diff, result->view);
    add_query_notes(result);
    if (request->is_json)
        write_json(result);
    else
        diff_write_text(result, request->limit, stdout);
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_set_errno(err, "cannot write the diff");
}

static bool open_and_compare(struct request *request, struct error *err)
{
    struct input inputs[SIDES];
    for (enum side side = OLD; side < SIDES; side++)
        if (!parse_label(request, request->result.labels[side], &inputs[side], err))
            return false;
    os_parallel_for(SIDES, open_input, inputs);
    bool is_done = check_input(&inputs[OLD], err) && check_input(&inputs[NEW], err) &&
                   compare(request, inputs, err);
    for (enum side side = OLD; side < SIDES; side++) {
        query_free(inputs[side].query);
        analysis_close(inputs[side].analysis);
    }
    return is_done;
}

static int run_diff(int argc, char **argv)
{
    struct request request = {
        .limit = DEFAULT_LIMIT,
        .result = {.view = diff_flat_view, .limits.min_share = GATE_PERCENT},
    };
    struct diff_result *result = &request.result;
    struct error err;
    bool is_done = parse_request(&request, argc, argv, &err) && open_and_compare(&request, &err);
    if (!is_done)
        print_message("%s", err.message);
    int status = !is_done || (result->is_gated && !result->is_comparable) ? EXIT_CANNOT_COMPARE
                 : result->regressions.count                              ? EXIT_GREW
                                                                          : 0;
    vec_free(&result->rows);
    vec_free(&result->regressions);
    diff_free(&result->diff);
    arena_free(&request.paths);
    selection_free(&request.selection);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Compare two recordings or snapshots, and fail a build that got slower",
    .help = "Usage: weft diff OLD NEW [--view VIEW] [--json] [--metric M] [--fail-over PERCENT]\n"
            "                 [options] [selection]\n\n"
            "OLD and NEW are recordings, or FILE:N for one snapshot. Functions are matched by\n"
            "name, so the two may be of different builds.\n\n"
            "Options:\n"
            "  -v, --view VIEW       flat (the default), top-down, locks, modules, threads,\n"
            "                        tasks or frames\n"
            "  --metric M            What to compare: running (self time without waits, the\n"
            "                        default), calls (the default for --fail-over), self, total\n"
            "                        or wait\n"
            "  --fail-over PERCENT   Exit with 1 if the whole or a function grew by more\n"
            "  --min-share PERCENT   Only functions with this share of the whole can fail (1)\n"
            "  --svg FILE            Also draw a differential flame graph\n"
            "  --json                Every row, for programs\n"
            "  -n, --limit N         Only the N largest changes\n"
            "  -a, --all             Every row, changed or not\n"
            "  --symbols DIR         Look here too for names\n\n" SELECTION_HELP "\n"
            "Exits with 2 on an error, and with --fail-over when the recordings cannot be\n"
            "compared: one is cut short, or they were instrumented differently.\n\n"
            "Examples:\n"
            "  weft diff before.weft after.weft --svg change.svg\n"
            "  weft diff run.weft:1 run.weft:2 --view locks\n"
            "  weft diff main.weft branch.weft --fail-over 2\n",
    .run = run_diff,
};
