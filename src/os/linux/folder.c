#include "os/folder.h"

#include "base/vec.h"
#include "os/clock.h"

#include <dirent.h>
#include <sys/stat.h>

bool os_list_folder(struct arena *owner, const char *path, struct folder_listing *listing,
                    struct error *err)
{
    *listing = (struct folder_listing){0};
    DIR *folder = opendir(path);
    if (!folder)
        return error_set_errno(err, "cannot list the folder %s", path);
    VEC(struct folder_entry) entries = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            fstatat(dirfd(folder), entry->d_name, &status, 0) != 0)
            continue;
        vec_push(&entries, {.name = arena_text(owner, span_of_text(entry->d_name)),
                            .is_folder = S_ISDIR(status.st_mode),
                            .bytes = (uint64_t)status.st_size,
                            .modified_unix_ns = (uint64_t)status.st_mtim.tv_sec * NS_PER_S +
                                                (uint64_t)status.st_mtim.tv_nsec});
    }
    closedir(folder);
    listing->items = arena_copy(owner, entries.items, entries.count * sizeof *entries.items);
    listing->count = entries.count;
    vec_free(&entries);
    return true;
}
