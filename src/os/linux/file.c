#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool map_open_file(int fd, const char *path, struct span *contents, struct error *err)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return error_set_errno(err, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return error_set(err, "%s is not a regular file", path);
    if (status.st_size == 0)
        return true;
    void *data = mmap(nullptr, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return error_set_errno(err, "cannot read %s", path);
    *contents = (struct span){data, (size_t)status.st_size};
    return true;
}

bool os_map_file(const char *path, struct span *contents, struct error *err)
{
    *contents = (struct span){};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // A named pipe must not block.
    if (fd < 0)
        return error_set_errno(err, "cannot open %s", path);
    bool mapped = map_open_file(fd, path, contents, err);
    close(fd);
    return mapped;
}

void os_unmap_file(struct span contents)
{
    if (contents.size)
        munmap((void *)contents.data, contents.size);
}

static bool write_all(int fd, struct span bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(fd, bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool os_replace_file(const char *path, struct span contents, struct error *err)
{
    struct arena scratch = {};
    char *draft = arena_printf(&scratch, "%s.part-XXXXXX", path);
    int fd = mkostemp(draft, O_CLOEXEC);
    bool replaced = fd >= 0 && write_all(fd, contents) && rename(draft, path) == 0;
    if (!replaced)
        error_set_errno(err, "cannot write %s", path);
    if (fd >= 0) {
        close(fd);
        if (!replaced)
            unlink(draft);
    }
    arena_free(&scratch);
    return replaced;
}

bool os_read_input(void *bytes, size_t capacity, size_t *size, struct error *err)
{
    ssize_t count;
    while ((count = read(STDIN_FILENO, bytes, capacity)) < 0)
        if (errno != EINTR)
            return error_set_errno(err, "cannot read the input");
    *size = (size_t)count;
    return true;
}

FILE *os_create_file(const char *path, bool must_be_new)
{
    return fopen(path, must_be_new ? "wbxe" : "wbe");
}

FILE *os_create_unique_file(char *path, struct error *err)
{
    int fd = mkostemp(path, O_CLOEXEC);
    FILE *file = fd < 0 ? nullptr : fdopen(fd, "wb");
    if (!file)
        error_set_errno(err, "cannot write %s", path);
    if (!file && fd >= 0)
        close(fd);
    return file;
}

bool os_move_file(const char *from, const char *to, struct error *err)
{
    return rename(from, to) == 0 || error_set_errno(err, "cannot write %s", to);
}

bool os_make_folders(const char *path, struct error *err)
{
    struct arena scratch = {};
    char *partial = arena_printf(&scratch, "%s/", path);
    bool made = true;
    for (char *slash = strchr(partial + 1, '/'); slash && made; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        if (mkdir(partial, 0700) != 0 && errno != EEXIST)
            made = error_set_errno(err, "cannot make the folder %s", partial);
        *slash = '/';
    }
    arena_free(&scratch);
    return made;
}
