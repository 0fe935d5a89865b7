#include "os/output.h"

#include "base/span.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Static, for the signal handler. `draft` is empty unless there is one to remove.
static char draft[PATH_MAX], destination[PATH_MAX];

static void remove_draft_and_die(int signal_number)
{
    unlink(draft);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void remove_draft(void)
{
    if (draft[0])
        unlink(draft);
    draft[0] = 0;
}

static void guard_draft(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], remove_draft_and_die) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); // The write fails instead, and is reported.
    atexit(remove_draft);
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_stdout(const struct stat *file)
{
    struct stat out;
    return fstat(STDOUT_FILENO, &out) == 0 && is_same(file, &out);
}

// `old` is null when there is no file yet.
static int open_draft(const char *path, const struct stat *old)
{
    if (old && (access(path, W_OK) != 0 || !realpath(path, destination)))
        return -1;
    if (!old)
        snprintf(destination, sizeof destination, "%s", path);
    const char *slash = strrchr(destination, '/');
    int folder_length = slash ? (int)(slash - destination) + 1 : 0;
    guard_draft();
    snprintf(draft, sizeof draft, "%.*s.weft-part-XXXXXX", folder_length, destination);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0) {
        draft[0] = 0;
        return -1;
    }
    mode_t mask = umask(0);
    umask(mask);
    fchmod(fd, old ? old->st_mode & 0777 : 0666 & ~mask); // Some file systems have no modes.
    return fd;
}

static int open_descriptor(const char *path)
{
    struct stat old;
    if (strcmp(path, "-") == 0)
        return dup(STDOUT_FILENO);
    if (stat(path, &old) != 0)
        return errno == ENOENT && *path ? open_draft(path, nullptr) : -1;
    if (is_stdout(&old))
        return dup(STDOUT_FILENO);
    return S_ISREG(old.st_mode) ? open_draft(path, &old) : open(path, O_WRONLY | O_CLOEXEC);
}

FILE *os_output_open(const char *path, struct error *err)
{
    int fd = open_descriptor(path);
    FILE *stream = fd < 0 ? nullptr : fdopen(fd, "wb");
    if (!stream)
        error_set_errno(err, "cannot write %s", path);
    return stream;
}

bool os_output_finish(const char *path, bool is_whole, struct error *err)
{
    if (is_whole && draft[0] && rename(draft, destination) != 0)
        is_whole = error_set_errno(err, "cannot write %s", path);
    if (is_whole)
        draft[0] = 0;
    remove_draft();
    return is_whole;
}

bool os_file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool os_is_same_file(const char *path, const char *other_path)
{
    struct stat file, other;
    return stat(path, &file) == 0 && stat(other_path, &other) == 0 && is_same(&file, &other);
}
