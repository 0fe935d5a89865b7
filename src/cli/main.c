#include "base/span.h"
#include "cli/command.h"
#include "os/terminal.h"

#include <stdio.h>

extern const struct command record_command;
extern const struct command ctl_command;
extern const struct command report_command;
extern const struct command view_command;
extern const struct command symbolize_command;
extern const struct command cache_command;
extern const struct command diff_command;
extern const struct command merge_command;
extern const struct command export_command;

static const struct command *const commands[] = {
    &record_command, &ctl_command,    &report_command,    &view_command,  &diff_command,
    &merge_command,  &export_command, &symbolize_command, &cache_command, nullptr,
};

static void print_overview(FILE *out)
{
    fputs("weft: exact call counts, true times and every wait, for unmodified programs\n\n"
          "Usage: weft COMMAND [options]\n\nCommands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n"
          "  weft record -- ./app input.txt\n"
          "  weft report\n"
          "  weft report --view top-down\n\n"
          "`weft COMMAND --help` describes a command.\n",
          out);
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

int main(int argc, char **argv)
{
    os_prepare_text();
    if (argc < 2) {
        print_overview(stderr);
        return 2;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("weft " WEFT_VERSION);
        return 0;
    }
    bool help_first = asks_for_help(argv[1]);
    if (help_first && argc == 2) {
        print_overview(stdout);
        return 0;
    }
    const char *name = argv[help_first ? 2 : 1];
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) != 0)
            continue;
        if (!help_first && !(argc > 2 && argv[2][0] == '-' && asks_for_help(argv[2])))
            return (*command)->run(argc - 1, argv + 1);
        fputs((*command)->help, stdout);
        return 0;
    }
    fprintf(stderr, "weft: there is no command '%s'; `weft --help` lists them\n", name);
    return 2;
}
