// The same bytes go to a real server as a request, and to the client's decoder as a reply.
#include "control/client.h"
#include "control/server.h"
#include "fuzzer.h"
#include "os/channel.h"

#include <stdio.h>

enum { PATIENCE_MS = 10000 };

static void echo(void *context, struct arena *, enum control_command command,
                 struct control_reply *reply)
{
    *reply = (struct control_reply){.path = context, .message = control_command_name(command)};
}

static struct control_server *server;
static char served_file[] = "control-fuzzer-XXXXXX";

static void close_server(void)
{
    control_server_close(server);
    remove(served_file);
}

static void open_server(void)
{
    struct error err;
    if (mkstemp(served_file) < 0 || !(server = control_server_open(served_file, &err)))
        abort();
    control_server_serve(server, echo, served_file);
    atexit(close_server);
}

// Whatever one client has sent, and while it lingers, the next is served.
static void try_request(struct arena *scratch, struct span bytes)
{
    struct os_channel *channel = os_connect(os_channel_name_for_file(scratch, served_file));
    os_channel_send(channel, bytes, PATIENCE_MS);
    struct control_reply reply;
    struct error err;
    if (!control_send(scratch, served_file, CONTROL_STATUS, &reply, &err) ||
        strcmp(reply.message, "status") != 0)
        abort();
    os_channel_close(channel);
}

static void try_reply(struct arena *scratch, struct span bytes)
{
    struct control_reply reply, again;
    if (!control_decode_reply(scratch, bytes, &reply))
        return;
    struct buffer encoded = {};
    control_encode_reply(&encoded, &reply);
    if (!control_decode_reply(scratch, buffer_view(&encoded), &again) ||
        strcmp(again.message, reply.message) != 0 || again.thread_count != reply.thread_count)
        abort();
    vec_free(&encoded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!server)
        open_server();
    struct arena scratch = {};
    try_request(&scratch, (struct span){data, size});
    try_reply(&scratch, (struct span){data, size});
    arena_free(&scratch);
    return 0;
}
