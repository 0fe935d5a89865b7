#include "analysis/view.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/text/report_text.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV };

struct request {
    const char *file, *symbols;
    const struct view *view;
    enum format format;
    struct view_options options;
    bool has_limit;
    struct selection selection;
};

static bool set_format(struct request *request, enum format format, struct error *err)
{
    if (request->format != FORMAT_TEXT && request->format != format)
        return error_set(err, "choose one of --json and --csv");
    request->format = format;
    return true;
}

static bool set_limit(struct request *request, const char *text, struct error *err)
{
    uint64_t limit;
    if (!parse_count(text, &limit))
        return error_set(err, "--limit takes a number of rows, not '%s'", text);
    request->options.limit = limit;
    request->has_limit = true;
    return true;
}

static bool set_min_share(struct request *request, const char *text, struct error *err)
{
    double percent;
    if (!parse_percent(text, &percent) || percent > 100)
        return error_set(err, "--min-share takes a percentage such as 0.5, not '%s'", text);
    request->options.min_share = percent / 100;
    return true;
}

static bool take_option(struct request *request, int option, struct error *err)
{
    switch (option) {
    case 'v':
        return (request->view = view_find(optarg, err));
    case 'j':
        return set_format(request, FORMAT_JSON, err);
    case 'c':
        return set_format(request, FORMAT_CSV, err);
    case 'n':
        return set_limit(request, optarg, err);
    case 'a':
        return set_limit(request, "0", err);
    case 'm':
        return set_min_share(request, optarg, err);
    case 's':
        request->options.sort = optarg;
        return true;
    case 'y':
        request->symbols = optarg;
        return true;
    case 'l':
        request->options.lines = true;
        return true;
    default:
        return false;
    }
}

static bool parse_request(struct request *request, int argc, char **argv, struct error *err)
{
    static const struct option options[] = {
        {"view", required_argument, nullptr, 'v'},
        {"json", no_argument, nullptr, 'j'},
        {"csv", no_argument, nullptr, 'c'},
        {"limit", required_argument, nullptr, 'n'},
        {"all", no_argument, nullptr, 'a'},
        {"min-share", required_argument, nullptr, 'm'},
        {"sort", required_argument, nullptr, 's'},
        {"symbols", required_argument, nullptr, 'y'},
        {"lines", no_argument, nullptr, 'l'},
        SELECTION_OPTIONS,
        {},
    };
    for (int option;
         (option = next_option(argc, argv, ":v:n:a", options, &request->selection, err)) != -1;)
        if (!take_option(request, option, err))
            return false;
    if (argc - optind > 1)
        return error_set(err, "report reads one recording; `weft merge` sums several, and `weft "
                              "diff` compares two");
    if (request->options.min_share > 0 && !request->view->is_tree)
        return error_set(err, "--min-share is for the top-down and bottom-up views; use --limit");
    if (request->format == FORMAT_TEXT && !request->has_limit && request->options.min_share == 0)
        request->options.limit = report_text_default_limit(request->view);
    request->file = argv[optind];
    return true;
}

static bool print_report(const struct request *request, struct query *query, struct error *err)
{
    struct report report;
    if (!report_build(&report, request->view, query, &request->options, err))
        return false;
    struct buffer out = {};
    if (request->format == FORMAT_JSON) {
        report_write_json(&report, &out, stdout);
    } else if (request->format == FORMAT_CSV) {
        report_write_csv(&report, &out, stdout);
        vec_each (note, &report.notes)
            print_message("%s", *note);
    } else {
        report_write_text(&report, stdout);
    }
    vec_free(&out);
    report_free(&report);
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_set_errno(err, "cannot write the report");
}

static bool answer(const struct request *request, struct error *err)
{
    struct arena scratch = {};
    const char *path =
        choose_recording(&scratch, request->file, request->format != FORMAT_TEXT, err);
    struct analysis *analysis = path ? analysis_open(path, request->symbols, err) : nullptr;
    arena_free(&scratch);
    if (!analysis)
        return false;
    struct query *query = query_new(analysis, &request->selection);
    bool printed = print_report(request, query, err);
    query_free(query);
    analysis_close(analysis);
    return printed;
}

static int run_report(int argc, char **argv)
{
    struct request request = {.view = views[0]};
    struct error err;
    int status = !parse_request(&request, argc, argv, &err) ? 2 : !answer(&request, &err) ? 1 : 0;
    if (status)
        print_message("%s", err.message);
    selection_free(&request.selection);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "Print where a recording's time went",
    .help = "Usage: weft report [FILE] [--view VIEW] [--json | --csv] [options] [selection]\n\n"
            "Prints one view of a recording. Without FILE, takes the newest in this folder.\n\n"
            "Views:\n"
            "  flat          Each function's calls and time (the default)\n"
            "  modules       The same for the executable and each library\n"
            "  top-down      The call tree, from each thread's first function\n"
            "  bottom-up     Each function, then the chains of callers that led to it\n"
            "  callers       Who calls --function, and what it calls\n"
            "  threads       Each thread's running, waiting and CPU time\n"
            "  fibers        Fibers by entry function, and who resumed them\n"
            "  snapshots     When capture was on\n"
            "  tasks, frames How many of each name, how long, and the slowest\n"
            "  locks         What was waited on: contention, then idle waiting\n"
            "  waits         Who waited on what, and who woke them\n"
            "  concurrency   For how long each number of threads was running\n"
            "  stacks        Where each thread stood when Ctrl-C or a signal ended the run\n"
            "  coverage      What was instrumented, what was left out, and why\n\n"
            "Options:\n"
            "  -v, --view VIEW       One of the above\n"
            "  --json, --csv         Every row, for programs and spreadsheets\n"
            "  -n, --limit N         Only the N heaviest rows\n"
            "  -a, --all             Every row, with full names and stacks\n"
            "  --min-share PERCENT   In trees, leave out what took less of the time\n"
            "  --sort COLUMN         Rank by calls, self, total or another JSON field\n"
            "  --lines               Add each function's file and line\n"
            "  --symbols DIR         Look here too for names and lines\n\n" SELECTION_HELP "\n"
            "Examples:\n"
            "  weft report\n"
            "  weft report --view top-down --thread 'worker*' --from 2s --until 3s\n"
            "  weft report --view callers --function malloc\n"
            "  weft report app.weft --view locks --json\n",
    .run = run_report,
};
