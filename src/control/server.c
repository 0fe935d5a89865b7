#include "control/server.h"

#include "os/channel.h"
#include "os/thread.h"

enum { MAX_CLIENTS = 64, MAX_COMMAND_BYTES = 32, PATIENCE_MS = 5000 };

struct client {
    struct control_server *server;
    struct os_thread *thread;
    struct os_channel *channel; // Under the server's lock.
};

struct control_server {
    struct os_listener *listener;
    struct os_thread *acceptor;
    struct os_mutex *lock;
    control_handler *handle;
    void *context;
    struct client clients[MAX_CLIENTS];
};

static enum control_command read_command(struct os_channel *channel)
{
    struct buffer bytes = {};
    const uint8_t *end = nullptr;
    while (!end && bytes.count < MAX_COMMAND_BYTES &&
           os_channel_receive(channel, &bytes, PATIENCE_MS))
        end = memchr(bytes.items, '\n', bytes.count);
    enum control_command command =
        end ? control_command_named((struct span){bytes.items, (size_t)(end - bytes.items)})
            : CONTROL_COMMANDS;
    vec_free(&bytes);
    return command;
}

static void serve_client(void *context)
{
    struct client *client = context;
    struct control_server *server = client->server;
    enum control_command command = read_command(client->channel);
    if (command != CONTROL_COMMANDS) {
        struct arena scratch = {};
        struct control_reply reply = {};
        struct buffer bytes = {};
        server->handle(server->context, &scratch, command, &reply);
        control_encode_reply(&bytes, &reply);
        os_channel_send(client->channel, buffer_view(&bytes), PATIENCE_MS);
        vec_free(&bytes);
        arena_free(&scratch);
    }
    os_mutex_lock(server->lock);
    os_channel_close(client->channel);
    client->channel = nullptr;
    os_mutex_unlock(server->lock);
}

// A client that has sent its command still gets its answer.
static void dismiss(struct client *client)
{
    if (!client->thread)
        return;
    os_mutex_lock(client->server->lock);
    if (client->channel)
        os_channel_interrupt(client->channel);
    os_mutex_unlock(client->server->lock);
    os_thread_join(client->thread);
}

static void accept_clients(void *context)
{
    struct control_server *server = context;
    struct os_channel *channel;
    for (size_t turn = 0; (channel = os_accept(server->listener)); turn++) {
        struct client *client = &server->clients[turn % MAX_CLIENTS];
        dismiss(client); // The oldest makes room.
        *client = (struct client){.server = server, .channel = channel};
        client->thread = os_thread_start(serve_client, client);
        if (!client->thread)
            os_channel_close(channel);
    }
    for (size_t i = 0; i < MAX_CLIENTS; i++)
        dismiss(&server->clients[i]);
}

struct control_server *control_server_open(const char *recording_path, struct error *err)
{
    struct arena scratch = {};
    const char *name = os_channel_name_for_file(&scratch, recording_path);
    struct os_listener *listener = name ? os_listen(name, err) : nullptr;
    if (!name)
        error_set(err, "%s is not a regular file", recording_path);
    arena_free(&scratch);
    if (!listener)
        return nullptr;
    struct control_server *server = memory_zeroed(1, sizeof *server);
    server->listener = listener;
    server->lock = os_mutex_new();
    return server;
}

void control_server_serve(struct control_server *server, control_handler *handle, void *context)
{
    server->handle = handle;
    server->context = context;
    server->acceptor = os_thread_start(accept_clients, server);
}

void control_server_close(struct control_server *server)
{
    os_listener_interrupt(server->listener);
    if (server->acceptor)
        os_thread_join(server->acceptor);
    os_listener_close(server->listener);
    os_mutex_free(server->lock);
    free(server);
}
