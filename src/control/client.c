#include "control/client.h"

#include "os/channel.h"

enum { PATIENCE_MS = 30000, MAX_REPLY_BYTES = 1 << 24 };

static bool exchange(struct arena *owner, struct os_channel *channel, enum control_command command,
                     struct control_reply *reply)
{
    struct buffer bytes = {};
    const char *line = arena_printf(owner, "%s\n", control_command_name(command));
    if (os_channel_send(channel, span_of_text(line), PATIENCE_MS))
        while (bytes.count < MAX_REPLY_BYTES && os_channel_receive(channel, &bytes, PATIENCE_MS))
            ;
    os_channel_close(channel);
    bool is_answered = control_decode_reply(owner, buffer_view(&bytes), reply);
    vec_free(&bytes);
    return is_answered;
}

static struct os_channel *connect_to_file(const char *path)
{
    struct arena scratch = {};
    const char *name = os_channel_name_for_file(&scratch, path);
    struct os_channel *channel = name ? os_connect(name) : nullptr;
    arena_free(&scratch);
    return channel;
}

bool control_is_live(const char *path)
{
    struct os_channel *channel = connect_to_file(path);
    if (channel)
        os_channel_close(channel);
    return channel != nullptr;
}

static struct os_channel *connect_to_only(struct arena *owner, struct error *err)
{
    const char *found = nullptr, *paths = "";
    size_t count = 0;
    for (const char **name = os_channel_names(owner); *name; name++) {
        struct os_channel *channel = os_connect(*name);
        struct control_reply reply;
        if (!channel || !exchange(owner, channel, CONTROL_IDENTIFY, &reply))
            continue;
        found = *name;
        paths = arena_printf(owner, "%s%s%s", paths, count++ ? ", " : "", reply.path);
    }
    struct os_channel *channel = count == 1 ? os_connect(found) : nullptr;
    if (count > 1)
        error_set(err, "%zu recordings are being made, so name one: %s", count, paths);
    else if (!channel)
        error_set(err, "no recording is being made by this user; `weft record` starts one");
    return channel;
}

bool control_send(struct arena *owner, const char *path, enum control_command command,
                  struct control_reply *reply, struct error *err)
{
    struct os_channel *channel = path ? connect_to_file(path) : connect_to_only(owner, err);
    if (!channel && path)
        error_set(err, "%s is not being recorded by this user: %s", path,
                  os_channel_name_for_file(owner, path) ? "its run has ended"
                                                        : "there is no such file");
    if (!channel)
        return false;
    return exchange(owner, channel, command, reply) ||
           error_set(err, "the recorder gave no answer: its run has just ended, it is stopped, or "
                          "it is another version of weft");
}
