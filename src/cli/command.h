#pragma once

struct command {
    const char *name;
    const char *summary;
    const char *help;                  // Usage, options and examples, for `weft NAME --help`.
    int (*run)(int argc, char **argv); // argv[0] is the command's name. Gives the exit status.
};
