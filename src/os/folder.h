#pragma once

#include "base/arena.h"
#include "base/error.h"

struct folder_entry {
    const char *name;
    bool is_folder;
    uint64_t bytes, modified_unix_ns, used_unix_ns;
};

struct folder_listing {
    struct folder_entry *items; // In no particular order, without "." and "..".
    size_t count;
};

// Follows symbolic links, and leaves out those that lead nowhere.
bool os_list_folder(struct arena *owner, const char *path, struct folder_listing *listing,
                    struct error *err);

// Follows symbolic links. False when there is nothing. The entry's name is `path`.
bool os_describe_path(const char *path, struct folder_entry *entry);

// Sets `used_unix_ns` to now.
void os_mark_used(const char *path);

// Absolute, and through no link. Null when there is no such file.
char *os_resolve_path(struct arena *owner, const char *path);

// The running executable; null when that is not known.
char *os_own_path(struct arena *owner);

// Where the platform keeps this user's caches; null when there is no such place.
char *os_user_cache_folder(struct arena *owner);
