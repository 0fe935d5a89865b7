#include "os/output.h"

#include "os/channel.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/windows/win32.h"

#include <io.h>

// Static, for Ctrl-C. `draft` is null unless there is one to remove.
static struct arena names;
static const char *destination;
static const char *volatile draft;

// It is still open when weft is interrupted, and so goes when the process does.
static void remove_draft(void)
{
    const char *doomed = draft;
    HANDLE file = doomed ? win32_open(doomed, DELETE, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE) : 0;
    if (file)
        CloseHandle(file);
    draft = nullptr;
}

static BOOL remove_draft_and_pass_on(DWORD)
{
    remove_draft();
    return FALSE;
}

static FILE *open_draft(const char *path, struct error *err)
{
    const char *old = os_resolve_path(&names, path);
    destination = old ? old : path;
    int folder_length = (int)strlen(destination);
    while (folder_length && !strchr("/\\:", destination[folder_length - 1]))
        folder_length--;
    char *name = arena_printf(&names, "%.*s.weft-part-XXXXXX", folder_length, destination);
    SetConsoleCtrlHandler(remove_draft_and_pass_on, TRUE);
    atexit(remove_draft);
    FILE *stream = os_create_unique_file(name, err);
    if (stream)
        draft = name;
    else
        error_set_win32(err, "cannot write %s", path);
    return stream;
}

FILE *os_output_open(const char *path, struct error *err)
{
    if (strcmp(path, "-") == 0) {
        FILE *stream = _fdopen(_dup(_fileno(stdout)), "wb");
        if (!stream)
            error_set_errno(err, "cannot write %s", path);
        return stream;
    }
    HANDLE old = win32_open(path, GENERIC_WRITE, OPEN_EXISTING, 0);
    if (!old && GetLastError() != ERROR_FILE_NOT_FOUND) {
        error_set_win32(err, "cannot write %s", path);
        return nullptr;
    }
    if (old && GetFileType(old) != FILE_TYPE_DISK)
        return win32_stream_for_writing(old);
    if (old)
        CloseHandle(old);
    return open_draft(path, err);
}

bool os_output_finish(const char *, bool is_whole, struct error *err)
{
    is_whole = is_whole && (!draft || os_move_file(draft, destination, err));
    if (is_whole)
        draft = nullptr;
    remove_draft();
    return is_whole;
}

bool os_file_exists(const char *path)
{
    struct folder_entry entry;
    return os_describe_path(path, &entry);
}

bool os_is_same_file(const char *path, const char *other_path)
{
    struct arena scratch = {};
    const char *name = os_channel_name_for_file(&scratch, path);
    const char *other_name = os_channel_name_for_file(&scratch, other_path);
    bool is_same = name && other_name && strcmp(name, other_name) == 0;
    arena_free(&scratch);
    return is_same;
}
