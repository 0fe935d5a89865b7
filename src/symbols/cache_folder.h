// The cache's folder as a whole: where it is, what it holds and how large it may grow.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

#define CACHE_SUFFIX ".weft-cache"

// $WEFT_CACHE_DIR, or weft's place among the user's caches. It need not exist.
const char *cache_folder(struct arena *owner, struct error *err);

// $WEFT_CACHE_LIMIT in bytes. When that cannot be read, this fails and gives the default.
bool cache_limit(uint64_t *bytes, struct error *err);

struct cache_file {
    uint64_t used_unix_ns, size;
    const char *path, *kind;
    bool is_draft;
};

struct cache_listing {
    VEC(struct cache_file) files; // Least recently used first.
    uint64_t size;
    struct arena arena;
};

// Lists only weft's own files, since the user may have chosen a folder that holds others.
bool cache_list(struct cache_listing *listing, const char *folder, struct error *err);
void cache_listing_free(struct cache_listing *listing);

bool cache_clear(const struct cache_listing *listing, const char *folder, struct error *err);

// Records that a file was added, and keeps the folder within `limit`.
void cache_account(const char *folder, uint64_t added_bytes, uint64_t limit);
