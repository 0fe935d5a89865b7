#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/thread_states.h"
#include "control/client.h"

static void print_outcome(const struct control_reply *reply, bool as_json)
{
    struct buffer line = {};
    if (as_json) {
        text_append(&line, "{\"file\": ");
        text_append_json(&line, reply->path);
        buffer_printf(&line, ", \"capturing\": %s, \"snapshot\": %u, \"elapsed_ns\": ",
                      reply->is_capturing ? "true" : "false", reply->snapshot);
        text_append_decimal(&line, reply->elapsed_ns);
        text_append(&line, "}");
    } else {
        text_append_printable(&line, reply->path);
        buffer_printf(&line, ", at %s: ", format_instant(reply->elapsed_ns).text);
        text_append_printable(&line, reply->message);
    }
    puts(text_of(&line));
    vec_free(&line);
}

static bool print_status(struct arena *scratch, const struct control_reply *reply, bool as_json,
                         struct error *err)
{
    struct profile_thread_state *states =
        arena_new(scratch, struct profile_thread_state, reply->thread_count);
    for (size_t i = 0; i < reply->thread_count; i++) {
        const struct control_thread *thread = &reply->threads[i];
        states[i] = (struct profile_thread_state){thread->thread, thread->path, thread->object,
                                                  thread->holder_thread, thread->waited_ns};
    }
    if (!as_json)
        print_outcome(reply, false);
    return print_thread_states(stdout, reply->path, states, reply->thread_count, as_json, err);
}

static bool send_command(enum control_command command, const char *path, bool as_json,
                         struct error *err)
{
    struct arena scratch = {};
    struct control_reply reply;
    bool is_done = control_send(&scratch, path, command, &reply, err);
    if (is_done && command == CONTROL_STATUS)
        is_done = print_status(&scratch, &reply, as_json, err);
    else if (is_done)
        print_outcome(&reply, as_json);
    arena_free(&scratch);
    return is_done;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, nullptr, 'j'}, {}};
    struct error err;
    bool as_json = false;
    int option;
    while ((option = next_option(argc, argv, ":", options, nullptr, &err)) == 'j')
        as_json = true;
    enum control_command command =
        optind < argc ? control_command_named(span_of_text(argv[optind])) : CONTROL_COMMANDS;
    if (option != -1 || command > CONTROL_STATUS || argc - optind > 2) {
        print_message("%s", option != -1 ? err.message
                                         : "usage: weft ctl start|stop|snapshot|status [FILE]");
        return 2;
    }
    if (send_command(command, argv[optind + 1], as_json, &err))
        return 0;
    print_message("%s", err.message);
    return 1;
}

const struct command ctl_command = {
    "ctl",
    "Start, stop, snapshot or inspect a run that is being recorded",
    "Usage: weft ctl start|stop|snapshot|status [FILE] [--json]\n\n"
    "FILE is the recording that is being written; it is not needed when you have only one. A\n"
    "snapshot can be reported as soon as the command returns.\n\n"
    "  start      Open a snapshot\n"
    "  stop       Close it, and pause\n"
    "  snapshot   Close it and open the next, at the same instant\n"
    "  status     Show each thread's stack, what it waits on, who holds that, and any deadlock\n\n"
    "Example:\n"
    "  weft record --paused -o server.weft -- ./server &\n"
    "  weft ctl start; ./send-load; weft ctl stop\n"
    "  weft report server.weft --snapshot 1\n",
    run,
};
