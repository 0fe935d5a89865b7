#include "cli/options.h"

#include "base/text.h"
#include "os/folder.h"

#include <stdio.h>

int next_option(int argc, char **argv, const char *short_options, const struct option *options,
                struct selection *selection, struct error *err)
{
    int option, index = 0;
    while ((option = getopt_long(argc, argv, short_options, options, &index)) == OPTION_SELECTION)
        if (!selection_set(selection, options[index].name, optarg, err))
            return '?';
    if (option == ':')
        error_set(err, "%s needs a value", argv[optind - 1]);
    else if (option == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
        error_set(err, "-%c is not an option; see `weft %s --help`", optopt, argv[0]);
    else if (option == '?')
        error_set(err, "%s is not an option; see `weft %s --help`", argv[optind - 1], argv[0]);
    return option == ':' ? '?' : option;
}

static bool is_recording_name(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && strcmp(suffix, ".weft") == 0;
}

const char *choose_recording(struct arena *owner, const char *given, bool for_machine,
                             struct error *err)
{
    if (given)
        return given;
    struct folder_listing listing;
    if (!os_list_folder(owner, ".", &listing, err))
        return nullptr;
    const struct folder_entry *newest = nullptr;
    size_t count = 0;
    vec_each (entry, &listing) {
        if (entry->is_folder || !is_recording_name(entry->name))
            continue;
        count++;
        if (!newest || entry->modified_unix_ns > newest->modified_unix_ns)
            newest = entry;
    }
    if (!newest) {
        error_set(err, "there is no recording (*.weft) in this folder; name one, or make one "
                       "with `weft record -- PROGRAM`");
        return nullptr;
    }
    if (count > 1 && for_machine) {
        error_set(err, "there are %zu recordings in this folder; name one (the newest is %s)",
                  count, newest->name);
        return nullptr;
    }
    if (count > 1)
        print_message("reading %s, the newest of %zu recordings here", newest->name, count);
    else
        print_message("reading %s", newest->name);
    return newest->name;
}

void print_message(const char *format, ...)
{
    struct arena scratch = {};
    struct buffer line = {};
    va_list args;
    va_start(args, format);
    text_append_printable(&line, arena_vprintf(&scratch, format, args));
    va_end(args);
    fprintf(stderr, "weft: %s\n", text_of(&line));
    vec_free(&line);
    arena_free(&scratch);
}
