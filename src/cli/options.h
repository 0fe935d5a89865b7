// What the commands that read recordings have in common.
#pragma once

#include "analysis/selection.h"

#include <getopt.h>

// getopt_long gives this for each of SELECTION_OPTIONS. Pass the option's name and optarg on to
// selection_set.
enum { OPTION_SELECTION = 0x1000 };

#define SELECTION_OPTION(name) {name, required_argument, nullptr, OPTION_SELECTION}
#define SELECTION_OPTIONS                                                                          \
    SELECTION_OPTION("snapshot"), SELECTION_OPTION("from"), SELECTION_OPTION("until"),             \
        SELECTION_OPTION("process"), SELECTION_OPTION("thread"), SELECTION_OPTION("fiber"),        \
        SELECTION_OPTION("task"), SELECTION_OPTION("frame"), SELECTION_OPTION("module"),           \
        SELECTION_OPTION("function")

#define SELECTION_HELP                                                                             \
    "Selection (by default, everything; patterns may be repeated):\n"                              \
    "  --snapshot N          One snapshot, counted from 1\n"                                       \
    "  --from TIME           From this time since launch: 250ms, 1.5s, 2m\n"                       \
    "  --until TIME          Up to this time since launch\n"                                       \
    "  --process ID|GLOB     Processes, by id or name\n"                                           \
    "  --thread ID|GLOB      Threads, by id or name\n"                                             \
    "  --fiber GLOB          Fibers, by their entry function\n"                                    \
    "  --task GLOB           What ran inside these tasks\n"                                        \
    "  --frame NAME:worst    The slowest frame of that name (NAME:2 is the next)\n"                \
    "  --module GLOB         These modules' functions, with what they call\n"                      \
    "  --function GLOB       These functions, with what they call\n"

// Like getopt_long, but handles the selection's options itself when `selection` is not null. Gives
// -1 at the end, and '?' with `err` set for a bad option. `short_options` starts with a colon.
int next_option(int argc, char **argv, const char *short_options, const struct option *options,
                struct selection *selection, struct error *err);

// Gives `given` unless that is null. Then it takes the newest recording in the current folder, and
// says which on stderr. Output for a machine refuses to choose among several.
const char *choose_recording(struct arena *owner, const char *given, bool for_machine,
                             struct error *err);

// Prints "weft: " and the sentence on stderr, made printable.
void print_message(const char *format, ...) PRINTF_LIKE(1, 2);
