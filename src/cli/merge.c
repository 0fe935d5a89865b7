#include "analysis/merge/merge.h"
#include "cli/command.h"
#include "cli/options.h"
#include "os/heap.h"
#include "os/output.h"
#include "os/terminal.h"

static bool parse_options(int argc, char **argv, const char **output, struct error *err)
{
    static const struct option options[] = {{"output", required_argument, nullptr, 'o'}, {}};
    for (int option; (option = next_option(argc, argv, ":o:", options, nullptr, err)) != -1;) {
        if (option != 'o')
            return false;
        *output = optarg;
    }
    if (!*output || optind == argc)
        return error_set(err, "name the sum and the recordings: weft merge -o OUT FILE...");
    if (strcmp(*output, "-") == 0 && os_terminal_of(stdout).is_terminal)
        return error_set(err, "a recording is binary; name a file with -o");
    // `weft merge -o all.weft *.weft`, run twice, would otherwise count everything twice.
    for (int i = optind; i < argc; i++)
        if (os_is_same_file(argv[i], *output))
            return error_set(err, "%s is one of the recordings to merge; give -o another name",
                             *output);
    return true;
}

static void warn(const char *note)
{
    print_message("%s", note);
}

static int run_merge(int argc, char **argv)
{
    const char *output = nullptr;
    struct error err;
    if (!parse_options(argc, argv, &output, &err)) {
        print_message("%s", err.message);
        return 2;
    }
    os_keep_free_memory();
    FILE *file = os_output_open(output, &err);
    bool is_merged =
        file && merge_recordings(argv + optind, (size_t)(argc - optind), file, output, warn, &err);
    if (os_output_finish(output, is_merged, &err))
        return 0;
    print_message("%s", err.message);
    return 1;
}

const struct command merge_command = {
    .name = "merge",
    .summary = "Sum recordings from many runs or machines",
    .help = "Usage: weft merge -o OUT FILE...\n\n"
            "OUT is a recording like any other. Its snapshot N is the sum of each FILE's\n"
            "snapshot N. Functions are matched by name across builds; threads stay apart.\n\n"
            "Options:\n"
            "  -o, --output OUT      The recording to write, or - for stdout\n\n"
            "Example:\n"
            "  weft merge -o all.weft runs/*.weft && weft report all.weft\n",
    .run = run_merge,
};
