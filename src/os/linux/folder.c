#include "os/folder.h"

#include "base/vec.h"
#include "os/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

static uint64_t unix_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static struct folder_entry entry_of(const char *name, const struct stat *status)
{
    return (struct folder_entry){
        .name = name,
        .is_folder = S_ISDIR(status->st_mode),
        .bytes = (uint64_t)status->st_size,
        .modified_unix_ns = unix_ns(status->st_mtim),
        .used_unix_ns = max_u64(unix_ns(status->st_atim), unix_ns(status->st_mtim)),
    };
}

bool os_list_folder(struct arena *owner, const char *path, struct folder_listing *listing,
                    struct error *err)
{
    *listing = (struct folder_listing){};
    DIR *folder = opendir(path);
    if (!folder)
        return error_set_errno(err, "cannot list the folder %s", path);
    VEC(struct folder_entry) entries = {};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            fstatat(dirfd(folder), entry->d_name, &status, 0) != 0)
            continue;
        vec_push(&entries, entry_of(arena_text(owner, span_of_text(entry->d_name)), &status));
    }
    closedir(folder);
    listing->items = arena_copy(owner, entries.items, entries.count * sizeof *entries.items);
    listing->count = entries.count;
    vec_free(&entries);
    return true;
}

bool os_describe_path(const char *path, struct folder_entry *entry)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    *entry = entry_of(path, &status);
    return true;
}

void os_mark_used(const char *path)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}};
    utimensat(AT_FDCWD, path, times, 0);
}

char *os_resolve_path(struct arena *owner, const char *path)
{
    char *resolved = realpath(path, nullptr);
    char *copy = resolved ? arena_text(owner, span_of_text(resolved)) : nullptr;
    free(resolved);
    return copy;
}

char *os_own_path(struct arena *owner)
{
    return os_resolve_path(owner, "/proc/self/exe");
}

char *os_user_cache_folder(struct arena *owner)
{
    const char *chosen = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen && chosen[0] == '/')
        return arena_printf(owner, "%s", chosen);
    return home && *home ? arena_printf(owner, "%s/.cache", home) : nullptr;
}
