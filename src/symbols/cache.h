// Results that are slow to make, kept on disk between runs. Any number of threads and processes may
// use the cache at once, and be killed at any moment. It is only ever an accelerator: an entry that
// is missing, damaged or unwritable is just made again.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdio.h>

struct cache_entry {
    struct span contents; // Aligned to a page.
    struct span mapping;
};

// `kind` is a word in small letters, which `weft cache status` shows. `key` is any bytes; it must
// hold all that the contents depend on, a format number included (weft's version is added).
// Contents are checked against their checksum, unless they exceed 256 MB.
bool cache_get(const char *kind, struct span key, struct cache_entry *entry);
void cache_release(struct cache_entry *entry); // A zeroed entry may be released.

// Makes room by dropping the entries that were used longest ago. False when nothing was stored.
bool cache_put(const char *kind, struct span key, struct span contents);
void cache_remove(const char *kind, struct span key);

// An entry that is written piece by piece, to `file`. Nobody sees it until it is committed.
struct cache_draft {
    FILE *file;
    char *path, *entry_path;
    uint64_t key_hash;
    struct arena arena;
};

bool cache_draft_open(struct cache_draft *draft, const char *kind, struct span key,
                      struct error *err);

// What has been written, mapped for reading. It outlives the draft.
bool cache_draft_map(struct cache_draft *draft, struct cache_entry *entry, struct error *err);

// One of these two ends a draft.
bool cache_draft_commit(struct cache_draft *draft);
void cache_draft_discard(struct cache_draft *draft);
