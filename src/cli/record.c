#include "record/record.h"

#include "base/units.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/pattern_file.h"
#include "cli/summary.h"

#include <stdio.h>

enum {
    OPTION_PATTERN = 256,
    OPTION_PAUSED = OPTION_PATTERN + PATTERN_USES,
    OPTION_DELAY,
    OPTION_DURATION,
    OPTION_NO_INLINE,
    OPTION_EVERY_CALL
};

static const struct option long_options[] = {
    {"output", required_argument, nullptr, 'o'},
    {"quiet", no_argument, nullptr, 'q'},
    {"help", no_argument, nullptr, 'h'},
    {"only", required_argument, nullptr, OPTION_PATTERN + PATTERN_ONLY},
    {"skip", required_argument, nullptr, OPTION_PATTERN + PATTERN_SKIP},
    {"module", required_argument, nullptr, OPTION_PATTERN + PATTERN_MODULE},
    {"during", required_argument, nullptr, OPTION_PATTERN + PATTERN_DURING},
    {"no-inline", no_argument, nullptr, OPTION_NO_INLINE},
    {"paused", no_argument, nullptr, OPTION_PAUSED},
    {"delay", required_argument, nullptr, OPTION_DELAY},
    {"duration", required_argument, nullptr, OPTION_DURATION},
    {"every-call", no_argument, nullptr, OPTION_EVERY_CALL},
    {},
};

static bool add_patterns(struct arena *owner, struct record_options *options, enum pattern_use use,
                         const char *argument, struct error *err)
{
    const char *single[] = {argument, nullptr};
    const char **patterns =
        argument[0] == '@' ? read_pattern_file(owner, argument + 1, err) : single;
    for (const char **pattern = patterns; pattern && *pattern; pattern++)
        vec_push(&options->patterns, (struct record_pattern){use, *pattern});
    return patterns || error_prefix(err, "--%s", pattern_option(use));
}

static bool apply_option(struct arena *owner, struct record_options *options, int option,
                         struct error *err)
{
    switch (option) {
    case '?':
        return false;
    case 'o':
        options->output = optarg;
        return *optarg || error_set(err, "-o needs the name of a file");
    case 'q':
        options->is_quiet = true;
        return true;
    case OPTION_NO_INLINE:
        options->keeps_managed_calls = true;
        return true;
    case OPTION_PAUSED:
        options->starts_paused = true;
        return true;
    case OPTION_EVERY_CALL:
        options->records_every_call = true;
        return true;
    case OPTION_DELAY:
        return parse_duration(optarg, &options->delay_ns, err) || error_prefix(err, "--delay");
    case OPTION_DURATION:
        return (parse_duration(optarg, &options->duration_ns, err) ||
                error_prefix(err, "--duration")) &&
               (options->duration_ns || error_set(err, "--duration must be more than zero"));
    default:
        return add_patterns(owner, options, (enum pattern_use)(option - OPTION_PATTERN), optarg,
                            err);
    }
}

static int record(const struct record_options *options)
{
    struct record_result result;
    struct error err;
    if (!record_program(options, &result, &err))
        print_message("%s", err.message);
    else if (!options->is_quiet)
        print_summary(result.path);
    free(result.path);
    return result.exit_status;
}

extern const struct command record_command;

static int run(int argc, char **argv)
{
    struct arena arena = {};
    struct record_options options = {};
    struct error err;
    int option, status = RECORD_FAILED;
    while ((option = next_option(argc, argv, "+:o:qh", long_options, nullptr, &err)) != -1 &&
           option != 'h' && apply_option(&arena, &options, option, &err))
        ;
    options.command = argv + optind;
    if (option == 'h')
        status = fputs(record_command.help, stdout) < 0;
    else if (option != -1)
        print_message("%s", err.message);
    else if (optind == argc)
        print_message("name a program to record, as in: weft record -- ./app");
    else
        status = record(&options);
    vec_free(&options.patterns);
    arena_free(&arena);
    return status;
}

const struct command record_command = {
    "record",
    "Run a program and record it",
    "Usage: weft record [options] [--] PROGRAM [ARGS...]\n\n"
    "Runs the program as it is, with its children, and records calls, times and waits. Exits with\n"
    "the program's status; 125 if weft fails, 126 or 127 if the program cannot be run or found.\n\n"
    "  -o, --output FILE   The recording (default: PROGRAM-DATE-TIME.weft)\n"
    "  -q, --quiet         Print no summary\n\n"
    "What to instrument (by default the executable, the libraries outside the system's folders,\n"
    "and the system functions that those import). Each may be repeated, and @FILE in place of a\n"
    "GLOB reads one pattern a line:\n"
    "  --only GLOB         Only these functions\n"
    "  --skip GLOB         Not these functions; what they call is still seen\n"
    "  --module GLOB       All of these system libraries or .NET framework assemblies too\n"
    "  --no-inline         Count every .NET call, also those that the JIT would inline\n\n"
    "When to capture (by default, from launch to exit):\n"
    "  --paused            Not until `weft ctl start` or weft_start()\n"
    "  --delay TIME        From this time after launch: 250ms, 1.5s, 2m\n"
    "  --duration TIME     For this long\n"
    "  --during GLOB       While one of these functions is on some stack\n"
    "  --every-call        Put every call on the timeline, by the real clock\n\n"
    "Examples:\n"
    "  weft record -- ./app input.txt\n"
    "  weft record -o server.weft --delay 5s --duration 30s -- ./server\n"
    "  weft record --module 'libz.so*' --skip 'std::*' -- ./app\n",
    run,
};
