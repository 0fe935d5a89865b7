#include "os/channel.h"

#include "os/folder.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

struct os_listener {
    int socket;
    struct sockaddr_un address;
};

struct os_channel {
    int socket;
};

// Not under $XDG_RUNTIME_DIR or $TMPDIR, which differ between a user's shells and services.
static struct sockaddr_un address_of(const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/tmp/weft-%u%s%s", geteuid(),
             *name ? "/" : "", name);
    return address;
}

static bool is_private_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & 077);
}

char *os_channel_name_for_file(struct arena *owner, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return nullptr;
    return arena_printf(owner, "%jx-%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

const char **os_channel_names(struct arena *owner)
{
    struct folder_listing listing = {};
    struct error ignored;
    struct sockaddr_un folder = address_of("");
    os_list_folder(owner, folder.sun_path, &listing, &ignored);
    const char **names = arena_new(owner, const char *, listing.count + 1);
    for (size_t i = 0; i < listing.count; i++)
        names[i] = listing.items[i].name;
    return names;
}

struct os_listener *os_listen(const char *name, struct error *err)
{
    struct sockaddr_un folder = address_of(""), address = address_of(name);
    mkdir(folder.sun_path, 0700);
    if (!is_private_folder(folder.sun_path)) {
        error_set(err, "%s is not a folder that only this user can open", folder.sun_path);
        return nullptr;
    }
    // It listens before it takes its name, or a client could take it for a dead one.
    struct sockaddr_un draft = address;
    strncat(draft.sun_path, ".new", sizeof draft.sun_path - strlen(draft.sun_path) - 1);
    unlink(draft.sun_path);
    int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (server < 0 || bind(server, (struct sockaddr *)&draft, sizeof draft) != 0 ||
        listen(server, SOMAXCONN) != 0 || rename(draft.sun_path, address.sun_path) != 0) {
        error_set_errno(err, "cannot listen on %s", address.sun_path);
        if (server >= 0)
            close(server);
        return nullptr;
    }
    struct os_listener *listener = memory_zeroed(1, sizeof *listener);
    *listener = (struct os_listener){server, address};
    return listener;
}

static struct os_channel *channel_of(int connected)
{
    struct os_channel *channel = memory_zeroed(1, sizeof *channel);
    channel->socket = connected;
    return channel;
}

struct os_channel *os_accept(struct os_listener *listener)
{
    for (;;) {
        int connected = accept4(listener->socket, nullptr, nullptr, SOCK_CLOEXEC);
        if (connected >= 0)
            return channel_of(connected);
        if (errno == EINVAL)
            return nullptr;
        usleep(10000); // Out of descriptors, most likely.
    }
}

void os_listener_interrupt(struct os_listener *listener)
{
    unlink(listener->address.sun_path);
    shutdown(listener->socket, SHUT_RDWR);
}

void os_listener_close(struct os_listener *listener)
{
    close(listener->socket);
    free(listener);
}

struct os_channel *os_connect(const char *name)
{
    struct sockaddr_un folder = address_of(""), address = address_of(name);
    if (!is_private_folder(folder.sun_path) || strstr(name, ".new"))
        return nullptr;
    int client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (client < 0)
        return nullptr;
    if (connect(client, (struct sockaddr *)&address, sizeof address) == 0)
        return channel_of(client);
    if (errno == ECONNREFUSED)
        unlink(address.sun_path); // Its listener was killed.
    close(client);
    return nullptr;
}

static bool is_ready(const struct os_channel *channel, short event, int timeout_ms)
{
    struct pollfd wanted = {.fd = channel->socket, .events = event};
    return TEMP_FAILURE_RETRY(poll(&wanted, 1, timeout_ms)) == 1;
}

bool os_channel_send(struct os_channel *channel, struct span bytes, int timeout_ms)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t sent = is_ready(channel, POLLOUT, timeout_ms)
                           ? send(channel->socket, bytes.data + done, bytes.size - done,
                                  MSG_NOSIGNAL | MSG_DONTWAIT)
                           : -1;
        if (sent < 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

bool os_channel_receive(struct os_channel *channel, struct buffer *bytes, int timeout_ms)
{
    uint8_t piece[4096];
    ssize_t size = is_ready(channel, POLLIN, timeout_ms)
                       ? recv(channel->socket, piece, sizeof piece, MSG_DONTWAIT)
                       : -1;
    if (size > 0)
        buffer_bytes(bytes, piece, (size_t)size);
    return size > 0;
}

void os_channel_interrupt(struct os_channel *channel)
{
    shutdown(channel->socket, SHUT_RD);
}

void os_channel_close(struct os_channel *channel)
{
    close(channel->socket);
    free(channel);
}
