#include "base/units.h"
#include "cli/command.h"
#include "cli/options.h"
#include "os/desktop.h"
#include "server/server.h"

#include <stdio.h>

struct view_request {
    const char *path, *symbols_folder;
    uint64_t port;
    bool opens_browser;
};

static bool read_request(int argc, char **argv, struct view_request *request, struct error *err)
{
    static const struct option options[] = {
        {"no-open", no_argument, nullptr, 'n'},
        {"port", required_argument, nullptr, 'p'},
        {"symbols", required_argument, nullptr, 's'},
        {},
    };
    for (int option; (option = next_option(argc, argv, ":", options, nullptr, err)) != -1;) {
        if (option == 'n')
            request->opens_browser = false;
        else if (option == 's')
            request->symbols_folder = optarg;
        else if (option != 'p')
            return false;
        else if (!parse_count(optarg, &request->port) || request->port > UINT16_MAX)
            return error_set(err, "--port takes a number up to 65535, not '%s'", optarg);
    }
    request->path = argv[optind];
    return argc - optind <= 1 || error_set(err, "view takes one recording; `weft merge` sums them");
}

// The browser takes a while to start, in which the first page's figures can be worked out.
static void prepare_first_answers(struct served_recording *recording)
{
    struct buffer unused = {};
    struct error err;
    served_recording_answer(recording, &(struct question){.name = "functions"}, &unused, &err);
    vec_free(&unused);
}

static bool serve(const struct view_request *request, struct error *err)
{
    struct arena arena = {};
    const char *path = choose_recording(&arena, request->path, false, err);
    os_defer_interrupts();
    struct served_recording *recording =
        path ? served_recording_open(path, request->symbols_folder, err) : nullptr;
    arena_free(&arena);
    if (!recording)
        return false;
    struct server *server = server_start(recording, (uint16_t)request->port, err);
    if (!server) {
        served_recording_close(recording);
        return false;
    }
    puts(server_url(server));
    fflush(stdout);
    bool is_opened = request->opens_browser && os_open_in_browser(server_launch_url(server));
    print_message("%s; Ctrl-C stops the viewer",
                  is_opened ? "opening it in your browser" : "open that address in a browser");
    prepare_first_answers(recording);
    os_wait_for_interrupt();
    return true;
}

static int run(int argc, char **argv)
{
    struct view_request request = {.opens_browser = true};
    struct error err;
    bool is_understood = read_request(argc, argv, &request, &err);
    if (is_understood && serve(&request, &err))
        return 0;
    print_message("%s", err.message);
    return is_understood ? 1 : 2;
}

const struct command view_command = {
    .name = "view",
    .summary = "Explore a recording in the browser, even while it is being made",
    .help =
        "Usage: weft view [FILE] [options]\n\n"
        "Serves a page with a flame graph, tables and a timeline, and opens it in your browser\n"
        "($BROWSER, if that is set). The first line of output is its address, which is secret\n"
        "and works only on this machine. Without FILE, takes the newest recording here.\n\n"
        "Options:\n"
        "  --no-open             Only print the address\n"
        "  --port N              Listen on this port, not on any free one\n"
        "  --symbols DIR         Look here for names and debug information\n\n"
        "Examples:\n"
        "  weft view\n"
        "  weft view app.weft --no-open --port 8123   # for ssh -L 8123:127.0.0.1:8123\n",
    .run = run,
};
