// Channels are named pipes. Windows documents no way to list those, so each listener also keeps an
// empty file of its name, which the system deletes when the listener ends.
#include "os/channel.h"

#include "os/file.h"
#include "os/folder.h"
#include "os/windows/win32.h"

#include <aclapi.h>
#include <sddl.h>

enum { PIPE_BUFFER_BYTES = 64 << 10, BUSY_WAIT_MS = 5000, RETRY_MS = 10 };

struct os_listener {
    struct arena arena;
    const char *pipe_name;
    SECURITY_ATTRIBUTES *security;
    HANDLE next_pipe; // Always there, so that the name is never free for another to take.
    HANDLE interrupted, sign;
};

struct os_channel {
    HANDLE pipe, interrupted;
};

static const char *pipe_name_of(struct arena *owner, const char *name)
{
    char *user = nullptr;
    ConvertSidToStringSidA(win32_this_user(owner), &user);
    const char *pipe_name = arena_printf(owner, "\\\\.\\pipe\\weft-%s-%s", user, name);
    LocalFree(user);
    return pipe_name;
}

static const char *folder_of_signs(struct arena *owner)
{
    const char *caches = os_user_cache_folder(owner);
    return caches ? arena_printf(owner, "%s\\weft-live", caches) : nullptr;
}

static HANDLE new_event(void)
{
    return CreateEventW(nullptr, TRUE, FALSE, nullptr);
}

char *os_channel_name_for_file(struct arena *owner, const char *path)
{
    HANDLE file = win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
    if (!file)
        return nullptr;
    BY_HANDLE_FILE_INFORMATION facts;
    bool is_known = GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts);
    CloseHandle(file);
    return is_known ? arena_printf(owner, "%lx-%lx%08lx", facts.dwVolumeSerialNumber,
                                   facts.nFileIndexHigh, facts.nFileIndexLow)
                    : nullptr;
}

const char **os_channel_names(struct arena *owner)
{
    struct folder_listing listing = {};
    struct error ignored;
    const char *folder = folder_of_signs(owner);
    if (folder)
        os_list_folder(owner, folder, &listing, &ignored);
    const char **names = arena_new(owner, const char *, listing.count + 1);
    for (size_t i = 0; i < listing.count; i++)
        names[i] = listing.items[i].name;
    return names;
}

static HANDLE new_pipe(const struct os_listener *listener, DWORD flags)
{
    HANDLE pipe =
        CreateNamedPipeA(listener->pipe_name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
                         PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
                         PIPE_BUFFER_BYTES, PIPE_BUFFER_BYTES, 0, listener->security);
    return pipe == INVALID_HANDLE_VALUE ? nullptr : pipe;
}

// Without a sign, the listener can still be reached by its name.
static HANDLE put_up_sign(struct arena *owner, const char *name)
{
    struct error ignored;
    const char *folder = folder_of_signs(owner);
    if (!folder || !os_make_folders(folder, &ignored))
        return nullptr;
    return win32_open(arena_printf(owner, "%s\\%s", folder, name), GENERIC_WRITE, CREATE_ALWAYS,
                      FILE_FLAG_DELETE_ON_CLOSE);
}

struct os_listener *os_listen(const char *name, struct error *err)
{
    struct os_listener *listener = memory_zeroed(1, sizeof *listener);
    listener->pipe_name = pipe_name_of(&listener->arena, name);
    listener->security = win32_only_this_user(&listener->arena);
    listener->next_pipe = new_pipe(listener, FILE_FLAG_FIRST_PIPE_INSTANCE);
    if (!listener->next_pipe) {
        error_set_win32(err, "cannot listen on %s", listener->pipe_name);
        arena_free(&listener->arena);
        free(listener);
        return nullptr;
    }
    listener->interrupted = new_event();
    listener->sign = put_up_sign(&listener->arena, name);
    return listener;
}

// Sees through an operation that has just been asked for, and frees its event.
static bool finish(HANDLE pipe, OVERLAPPED *operation, bool is_done, HANDLE interrupted,
                   DWORD timeout_ms, DWORD *size)
{
    if (is_done || GetLastError() == ERROR_IO_PENDING) {
        const HANDLE events[] = {operation->hEvent, interrupted};
        if (WaitForMultipleObjects(interrupted ? 2 : 1, events, FALSE, timeout_ms) != WAIT_OBJECT_0)
            CancelIoEx(pipe, operation);
        is_done = GetOverlappedResult(pipe, operation, size, TRUE);
    } else {
        is_done = GetLastError() == ERROR_PIPE_CONNECTED;
    }
    CloseHandle(operation->hEvent);
    return is_done;
}

static struct os_channel *channel_of(HANDLE pipe)
{
    struct os_channel *channel = memory_zeroed(1, sizeof *channel);
    *channel = (struct os_channel){pipe, new_event()};
    return channel;
}

struct os_channel *os_accept(struct os_listener *listener)
{
    for (DWORD pause_ms = 0; WaitForSingleObject(listener->interrupted, pause_ms) == WAIT_TIMEOUT;
         pause_ms = RETRY_MS) {
        HANDLE pipe = listener->next_pipe, next;
        OVERLAPPED operation = {.hEvent = new_event()};
        DWORD size;
        if (finish(pipe, &operation, ConnectNamedPipe(pipe, &operation), listener->interrupted,
                   INFINITE, &size) &&
            (next = new_pipe(listener, 0))) {
            listener->next_pipe = next;
            return channel_of(pipe);
        }
        DisconnectNamedPipe(pipe); // The client has come and gone, most likely.
    }
    return nullptr;
}

void os_listener_interrupt(struct os_listener *listener)
{
    SetEvent(listener->interrupted);
}

void os_listener_close(struct os_listener *listener)
{
    if (listener->sign)
        CloseHandle(listener->sign);
    CloseHandle(listener->next_pipe);
    CloseHandle(listener->interrupted);
    arena_free(&listener->arena);
    free(listener);
}

static bool is_owned_by(HANDLE pipe, PSID user)
{
    PSID owner;
    PSECURITY_DESCRIPTOR descriptor;
    if (GetSecurityInfo(pipe, SE_KERNEL_OBJECT, OWNER_SECURITY_INFORMATION, &owner, nullptr,
                        nullptr, nullptr, &descriptor) != ERROR_SUCCESS)
        return false;
    bool is_owned = owner && EqualSid(owner, user);
    LocalFree(descriptor);
    return is_owned;
}

// Anyone may make a pipe of any name, so its maker may not act as us, and is checked.
struct os_channel *os_connect(const char *name)
{
    struct arena scratch = {};
    const char *pipe_name = pipe_name_of(&scratch, name);
    HANDLE pipe;
    do
        pipe = win32_open(pipe_name, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING,
                          FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION);
    while (!pipe && GetLastError() == ERROR_PIPE_BUSY && WaitNamedPipeA(pipe_name, BUSY_WAIT_MS));
    bool is_ours = pipe && is_owned_by(pipe, win32_this_user(&scratch));
    if (pipe && !is_ours)
        CloseHandle(pipe);
    arena_free(&scratch);
    return is_ours ? channel_of(pipe) : nullptr;
}

bool os_channel_send(struct os_channel *channel, struct span bytes, int timeout_ms)
{
    DWORD sent = 0;
    for (size_t done = 0; done < bytes.size; done += sent) {
        OVERLAPPED operation = {.hEvent = new_event()};
        DWORD size = (DWORD)min_u64(bytes.size - done, PIPE_BUFFER_BYTES);
        bool is_done = WriteFile(channel->pipe, bytes.data + done, size, nullptr, &operation);
        if (!finish(channel->pipe, &operation, is_done, nullptr, (DWORD)timeout_ms, &sent))
            return false;
    }
    return true;
}

bool os_channel_receive(struct os_channel *channel, struct buffer *bytes, int timeout_ms)
{
    uint8_t piece[4096];
    OVERLAPPED operation = {.hEvent = new_event()};
    DWORD size = 0;
    bool is_done = ReadFile(channel->pipe, piece, sizeof piece, nullptr, &operation);
    if (!finish(channel->pipe, &operation, is_done, channel->interrupted, (DWORD)timeout_ms, &size))
        return false;
    buffer_bytes(bytes, piece, size);
    return true;
}

void os_channel_interrupt(struct os_channel *channel)
{
    SetEvent(channel->interrupted);
}

// Without DisconnectNamedPipe, which would throw away what the other end has yet to read.
void os_channel_close(struct os_channel *channel)
{
    CloseHandle(channel->pipe);
    CloseHandle(channel->interrupted);
    free(channel);
}
