#pragma once

#include "base/arena.h"
#include "base/error.h"

struct folder_entry {
    const char *name;
    bool is_folder;
    uint64_t bytes, modified_unix_ns;
};

struct folder_listing {
    struct folder_entry *items; // In no particular order, without "." and "..".
    size_t count;
};

// Follows symbolic links, and leaves out those that lead nowhere.
bool os_list_folder(struct arena *owner, const char *path, struct folder_listing *listing,
                    struct error *err);
